package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import org.jspecify.annotations.Nullable;

/**
 * What the limiter needs to know of a policy.
 *
 * @param shadow whether no call waits for its outcome
 * @param reserve the part of the global bucket kept for known callers, if any is
 */
public record Policy(
        String name,
        BucketKey globalKey,
        Allowance global,
        boolean shadow,
        WhenStoreFails whenStoreFails,
        @Nullable Reserve reserve) {

    public enum WhenStoreFails {
        SHARE,
        ALLOW,
        REJECT
    }

    public BucketRef bucket(BucketKey key, Limits limits) {
        return new BucketRef(key, limits, whenStoreFails == WhenStoreFails.SHARE);
    }
}
