/** The properties and the limit syntax, read into checked values. */
@NullMarked
package dev.ratelimit.runtime.config;

import org.jspecify.annotations.NullMarked;
