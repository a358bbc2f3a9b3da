/** The one place that decides that a shared store has failed, and what happens to a call then. */
@NullMarked
package dev.ratelimit.runtime.store.fallback;

import org.jspecify.annotations.NullMarked;
