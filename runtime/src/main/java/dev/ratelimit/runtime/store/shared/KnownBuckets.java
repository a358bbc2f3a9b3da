package dev.ratelimit.runtime.store.shared;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The shared buckets that this node knows something useful about: the global ones, those that are mostly spent, and those
 * that are busy or may become so. It drops each again when its calls stop.
 *
 * <p>A bucket may be dropped while another thread is using it. That only loses a refusal, which the store gives again,
 * or leased tokens, which then go unspent.
 */
final class KnownBuckets {
    private static final int MAX_BUCKETS = 20_000;
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A bucket that is mostly spent is kept for longer, so that an outage does not hand its caller a fresh share. */
    private static final long SPENT_IDLE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Map<BucketKey, KnownBucket> byKey = new ConcurrentHashMap<>();
    private final RandomGenerator random;

    KnownBuckets(RandomGenerator random) {
        this.random = random;
    }

    @Nullable
    KnownBucket get(BucketKey key) {
        return byKey.get(key);
    }

    /** Begins to follow a bucket that could be leased from, to learn whether it is busy. */
    @Nullable
    KnownBucket forCall(BucketRef bucket, long nowNanos) {
        KnownBucket state = byKey.get(bucket.key());
        return state == null && bucket.limits().largestLease().tokens() > 0 && hasRoom()
                ? add(bucket.key(), nowNanos)
                : state;
    }

    @Nullable
    BucketState lastSeen(BucketKey key) {
        KnownBucket state = byKey.get(key);
        return state == null ? null : state.lastSeen();
    }

    /**
     * Notes what a write's answer tells, and returns for how long a refusal in it is held.
     *
     * @param waiting the operations for the next write
     */
    long update(BucketKey key, SentWrite sent, Write.Result result, Collection<PendingOp> waiting) {
        Op.Take refused = sent.refused(result);
        KnownBucket state = byKey.get(key);
        if (state == null) {
            if (!key.isGlobal()
                    && waiting.isEmpty()
                    && !((refused != null || sent.leavesMostlySpent(result)) && hasRoom())) {
                return 0;
            }
            state = add(key, sent.write().nowNanos());
        }
        RememberedRefusal refusal =
                refused == null ? null : RememberedRefusal.of(key, sent.write(), refused, result.state(), random);
        state.update(sent, result, refusal, waiting);
        return refusal == null ? 0 : refusal.holdNanos();
    }

    void forgetWhatMayChange(BucketKey key, List<PendingOp> ops) {
        KnownBucket state = byKey.get(key);
        if (state != null) {
            ops.forEach(state::forgetWhatMayChange);
        }
    }

    /** A bucket whose write hangs is not idle: the fallback is about to need its last state. */
    void dropIdle(long nowNanos, Predicate<BucketKey> isWriting) {
        long spentIdle = byKey.size() > MAX_BUCKETS / 2 ? RememberedRefusal.TRUSTED_NANOS : SPENT_IDLE_NANOS;
        byKey.forEach((key, state) -> {
            if (!key.isGlobal()
                    && nowNanos - state.usedNanos() > (state.isMostlySpent() ? spentIdle : IDLE_NANOS)
                    && !isWriting.test(key)) {
                byKey.remove(key, state);
            }
        });
    }

    void clear() {
        byKey.clear();
    }

    private boolean hasRoom() {
        return byKey.size() < MAX_BUCKETS;
    }

    private KnownBucket add(BucketKey key, long nowNanos) {
        return byKey.computeIfAbsent(key, absent -> new KnownBucket(nowNanos));
    }
}
