/** The build steps: finding and checking annotations, and wiring the limiter into the application. */
@NullMarked
package dev.ratelimit.deployment;

import org.jspecify.annotations.NullMarked;
