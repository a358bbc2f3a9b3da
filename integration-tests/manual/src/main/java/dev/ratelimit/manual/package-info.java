/** The code that the manual quotes. */
@NullMarked
package dev.ratelimit.manual;

import org.jspecify.annotations.NullMarked;
