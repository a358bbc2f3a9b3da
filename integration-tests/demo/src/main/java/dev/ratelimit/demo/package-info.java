/** Plays scenes against three nodes of the example application. */
@NullMarked
package dev.ratelimit.demo;

import org.jspecify.annotations.NullMarked;
