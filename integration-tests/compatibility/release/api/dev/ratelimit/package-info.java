/** What applications use. Everything in the packages below {@code runtime} is internal. */
@NullMarked
package dev.ratelimit;

import org.jspecify.annotations.NullMarked;
