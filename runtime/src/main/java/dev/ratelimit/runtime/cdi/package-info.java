/** The interceptor and the injectable limiter. */
@NullMarked
package dev.ratelimit.runtime.cdi;

import org.jspecify.annotations.NullMarked;
