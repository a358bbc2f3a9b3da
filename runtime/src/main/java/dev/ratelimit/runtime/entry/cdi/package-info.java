/** The interceptor, which serves every annotated method. */
@NullMarked
package dev.ratelimit.runtime.entry.cdi;

import org.jspecify.annotations.NullMarked;
