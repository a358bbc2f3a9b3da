/** The router filter for policies with {@code paths}. */
@NullMarked
package dev.ratelimit.runtime.entry.paths;

import org.jspecify.annotations.NullMarked;
