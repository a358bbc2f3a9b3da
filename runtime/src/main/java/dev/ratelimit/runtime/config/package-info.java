/** The configuration: its mapping, the limit syntax, and the checks that stop start-up. */
@NullMarked
package dev.ratelimit.runtime.config;

import org.jspecify.annotations.NullMarked;
