/** The buckets' clock, and timers. */
@NullMarked
package dev.ratelimit.runtime.time;

import org.jspecify.annotations.NullMarked;
