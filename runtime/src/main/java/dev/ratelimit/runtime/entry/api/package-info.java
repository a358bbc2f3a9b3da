/** The injectable {@code RateLimiter}. */
@NullMarked
package dev.ratelimit.runtime.entry.api;

import org.jspecify.annotations.NullMarked;
