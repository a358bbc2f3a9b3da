package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * All that this node has for one bucket. Each part is null while it is not needed, and a bucket without parts is dropped.
 *
 * <p>This object's monitor guards it and all of its parts. {@link NodeBuckets#locked} takes the monitor, and starts over if
 * the bucket has been dropped. No write is sent and no future is completed while it is held, because both run other people's
 * code. Only {@link #refusal} needs no lock, so that a flood takes none.
 */
final class NodeBucket {

    /** What it costs to forget a bucket, from the least to the most. */
    enum Worth {
        NOTHING,
        /** The store has to be asked again. */
        A_WRITE,
        /** Tokens that were spent in an outage can be spent again. */
        TOKENS,
        /** A caller who was refused in an outage passes again, or a settlement or a lockout is lost. */
        A_REFUSAL,
        /** It is never dropped: the bound, a running call or a quota depends on it. */
        NEEDED
    }

    /** Threads that only read note their use this seldom, so that they do not fight over the field. */
    private static final long USE_GRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    /** A state that is mostly spent is kept for longer, so that an outage does not start its caller afresh. */
    private static final long SPENT_IDLE_NANOS = TimeUnit.MINUTES.toNanos(1);
    /** A thread may have read the clock a moment ago and not yet reached its bucket. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final BucketKey key;

    volatile @Nullable KnownBucket known;
    volatile @Nullable FallbackBucket fallback;

    @Nullable
    WriteQueue writes;

    @Nullable
    CallReport calls;

    @Nullable
    LocalShare share;

    /** The end of this node's last recall of all local shares; 0 if there is none. */
    long recalledUntilNanos;

    volatile long usedNanos;
    boolean dropped;

    NodeBucket(BucketKey key) {
        this.key = key;
    }

    /** The refusal that this node remembers. It also notes that the bucket is in use. */
    Decision.@Nullable Refused refusal(Limits limits, Op.Take take, long nowNanos) {
        if (nowNanos - usedNanos > USE_GRAIN_NANOS) {
            usedNanos = nowNanos;
        }
        KnownBucket state = known;
        return state == null ? null : state.refusal(limits, take, nowNanos);
    }

    KnownBucket known() {
        KnownBucket state = known;
        if (state == null) {
            state = new KnownBucket(this);
            known = state;
        }
        return state;
    }

    WriteQueue writes() {
        writes = writes != null ? writes : new WriteQueue();
        return writes;
    }

    CallReport calls(BucketRef bucket) {
        calls = calls != null ? calls : new CallReport();
        calls.bucket = bucket;
        return calls;
    }

    /** What this node's calls in progress hold. */
    InProgress held() {
        return calls == null ? InProgress.NONE : calls.held;
    }

    synchronized @Nullable SentWrite inFlight() {
        return writes == null ? null : writes.inFlight;
    }

    /** The bucket, if the store has not yet been told of something that happened in an outage. */
    @Nullable
    BucketRef unsent() {
        FallbackBucket spent = fallback;
        return spent != null ? spent.bucket() : writes != null ? writes.owedTo() : null;
    }

    boolean owesQuota() {
        FallbackBucket spent = fallback;
        BucketRef owedTo = writes == null ? null : writes.owedTo();
        return (spent != null && spent.hasUnreportedQuota())
                || (owedTo != null && owedTo.limits().hasQuota());
    }

    Worth worth() {
        FallbackBucket spent = fallback;
        if (key.isGlobal() || share != null || inFlight() != null || !held().isNone() || owesQuota()) {
            return Worth.NEEDED;
        }
        if (writes != null || (spent != null && spent.hasRefused())) {
            return Worth.A_REFUSAL;
        }
        if (spent != null || calls != null) {
            return Worth.TOKENS;
        }
        return known != null || recalledUntilNanos > 0 ? Worth.A_WRITE : Worth.NOTHING;
    }

    /** Forgets the parts that no longer matter. A bucket whose write hangs is not idle: the fallback is about to need its last state. */
    void expire(long nowNanos, boolean crowded) {
        KnownBucket state = known;
        if (state != null && !key.isGlobal() && inFlight() == null) {
            long spentIdle = crowded ? RememberedRefusal.TRUSTED_NANOS : SPENT_IDLE_NANOS;
            known = nowNanos - usedNanos > (state.isMostlySpent() ? spentIdle : IDLE_NANOS) ? null : state;
        }
        FallbackBucket spent = fallback;
        if (spent != null && spent.hasLongRefilled(nowNanos)) {
            fallback = null;
        }
        if (calls != null && calls.hasLapsed(nowNanos)) {
            calls = null;
        }
        if (share != null && share.expire(key, nowNanos - GRACE_NANOS)) {
            share = null;
        }
        if (recalledUntilNanos < nowNanos - GRACE_NANOS) {
            recalledUntilNanos = 0;
        }
    }

    /** Forgets everything but the writes that are under way. */
    void clear() {
        known = null;
        fallback = null;
        calls = null;
        if (share != null && share.releaseIfUnneededSince(Long.MAX_VALUE)) {
            share = null;
        }
        if (inFlight() == null) {
            writes = null;
        }
    }
}
