/** The application that the entry point tests run on two JVMs. */
@NullMarked
package dev.ratelimit.entries;

import org.jspecify.annotations.NullMarked;
