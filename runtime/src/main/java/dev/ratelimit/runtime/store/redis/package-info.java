/** Buckets in Redis or Valkey, through {@code quarkus-redis-client}. */
@NullMarked
package dev.ratelimit.runtime.store.redis;

import org.jspecify.annotations.NullMarked;
