/** Metrics, health, traces and events. Each class that needs another extension is a bean only where that extension is present. */
@NullMarked
package dev.ratelimit.runtime.observe;

import org.jspecify.annotations.NullMarked;
