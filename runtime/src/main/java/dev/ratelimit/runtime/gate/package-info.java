/** The one way in that every entry point shares: from a call site and a caller to a pass or a refusal. */
@NullMarked
package dev.ratelimit.runtime.gate;

import org.jspecify.annotations.NullMarked;
