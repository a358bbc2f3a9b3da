/** The stored and wire format, which docs/internals/formats.md describes. */
@NullMarked
package dev.ratelimit.runtime.store.codec;

import org.jspecify.annotations.NullMarked;
