/** The stored and wire format, which docs/format.md describes. */
@NullMarked
package dev.ratelimit.runtime.store.codec;

import org.jspecify.annotations.NullMarked;
