/** What the entry points share: annotated methods, a call's scope, and the ways to wait for the limiter. */
@NullMarked
package dev.ratelimit.runtime.entry;

import org.jspecify.annotations.NullMarked;
