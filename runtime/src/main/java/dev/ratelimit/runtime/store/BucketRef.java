package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Limits;

/**
 * A bucket and the limits that it is to be held to.
 *
 * @param shareOnFailure whether this node enforces its share alone when the store fails, or reports the failure
 */
public record BucketRef(BucketKey key, Limits limits, boolean shareOnFailure) {}
