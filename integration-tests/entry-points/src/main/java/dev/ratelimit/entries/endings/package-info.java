/** The same work behind every entry point and return type, for the table in {@code EndingsIT}. */
@NullMarked
package dev.ratelimit.entries.endings;

import org.jspecify.annotations.NullMarked;
