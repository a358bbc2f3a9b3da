/** Puts the parts together from the settings, and starts and stops them. */
@NullMarked
package dev.ratelimit.runtime.engine;

import org.jspecify.annotations.NullMarked;
