package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.store.BucketKey;

/**
 * What one call asks of one policy.
 *
 * @param caller the caller's bucket
 * @param perKey the limits of the caller's bucket, after plans and overrides
 * @param maxWaitNanos the longest that the call waits for this policy's queues together
 */
public record Claim(Policy policy, BucketKey caller, Allowance perKey, long cost, long maxWaitNanos) {}
