/** Reactive routes. */
@NullMarked
package dev.ratelimit.runtime.entry.routes;

import org.jspecify.annotations.NullMarked;
