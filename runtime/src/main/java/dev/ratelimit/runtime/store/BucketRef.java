package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Limits;

/** A bucket, the limits that it is to be held to, and what its calls get while the store has failed. */
public record BucketRef(BucketKey key, Limits limits, OnStoreFailure onFailure) {}
