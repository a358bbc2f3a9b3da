package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Extras;
import dev.ratelimit.runtime.bucket.Limits;

/**
 * A bucket, the limits that it is to be held to, and what its calls get while the store has failed.
 *
 * @param quotaGroup whose room a new quota count takes; see {@link Extras}
 * @param policy its name; empty for a write that no call makes
 */
public record BucketRef(BucketKey key, Limits limits, OnStoreFailure onFailure, int quotaGroup, String policy) {
    /** Of a bucket whose policy is unknown. */
    public static final int ANY_SHARE_GROUP = 0;

    public BucketRef(BucketKey key, Limits limits, OnStoreFailure onFailure) {
        this(key, limits, onFailure, Extras.NO_GROUP, "");
    }

    /** The group of one policy's callers who are logged in, or of the others. It is part of the stored format. */
    public static int quotaGroup(BucketKey globalKey, boolean loggedIn) {
        return 2 * (1 + (globalKey.hashCode() & 0x7FFFF)) + (loggedIn ? 0 : 1);
    }

    /**
     * The buckets whose local shares are switched on together: those of one policy's callers, or its global one. It is part of
     * the messages.
     */
    public static int shareGroup(BucketKey key, int quotaGroup) {
        return quotaGroup <= Extras.NO_GROUP ? ANY_SHARE_GROUP : (quotaGroup & ~1) + (key.isGlobal() ? 1 : 0);
    }

    public int shareGroup() {
        return shareGroup(key, quotaGroup);
    }

    public static boolean isAnonymous(int quotaGroup) {
        return quotaGroup % 2 == 1;
    }

    public BucketRef with(Limits newLimits) {
        return new BucketRef(key, newLimits, onFailure, quotaGroup, policy);
    }

    public BucketRef inQuotaGroup(int group) {
        return new BucketRef(key, limits, onFailure, group, policy);
    }
}
