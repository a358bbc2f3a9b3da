/** A small shop whose endpoints are rate limited. */
@NullMarked
package dev.ratelimit.example;

import org.jspecify.annotations.NullMarked;
