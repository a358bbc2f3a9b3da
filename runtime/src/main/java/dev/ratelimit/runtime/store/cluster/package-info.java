/** Buckets in an embedded Infinispan cluster. */
@NullMarked
package dev.ratelimit.runtime.store.cluster;

import org.jspecify.annotations.NullMarked;
