/** Where buckets live: the store interface, the single-node store, and the near side of a shared one. */
@NullMarked
package dev.ratelimit.runtime.store;

import org.jspecify.annotations.NullMarked;
