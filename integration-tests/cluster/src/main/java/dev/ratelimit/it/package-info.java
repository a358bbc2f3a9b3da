/** The application that the cluster tests run on three JVMs. */
@NullMarked
package dev.ratelimit.it;

import org.jspecify.annotations.NullMarked;
