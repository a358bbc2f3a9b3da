package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.BucketState;

/**
 * A bucket on its way to or from a file.
 *
 * @param drained whether it is guarded against eviction
 */
public record SavedBucket(BucketKey key, BucketState state, boolean drained) {}
