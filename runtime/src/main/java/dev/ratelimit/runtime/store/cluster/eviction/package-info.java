/** Keeps a cluster node within {@code store.max-keys}. */
@NullMarked
package dev.ratelimit.runtime.store.cluster.eviction;

import org.jspecify.annotations.NullMarked;
