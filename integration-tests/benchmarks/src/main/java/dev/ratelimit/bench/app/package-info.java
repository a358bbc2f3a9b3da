/** The application that the HTTP rows load. */
@NullMarked
package dev.ratelimit.bench.app;

import org.jspecify.annotations.NullMarked;
