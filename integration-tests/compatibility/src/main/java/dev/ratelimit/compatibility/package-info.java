/** What the checks against the last release share. */
@NullMarked
package dev.ratelimit.compatibility;

import org.jspecify.annotations.NullMarked;
