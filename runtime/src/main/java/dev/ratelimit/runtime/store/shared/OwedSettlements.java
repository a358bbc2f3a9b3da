package dev.ratelimit.runtime.store.shared;

import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.time.OccasionalWarning;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Give-backs, debits, lockouts and reports of an outage that the store has not confirmed. They go again ahead of the next operation on their bucket. One
 * that has had a late answer is dropped. Any other that was sent before may have landed, so it keeps its stamp, by
 * which the bucket counts it once.
 *
 * <p>One lock guards it. It is not taken while nothing is owed, so an operation may overtake a settlement that is just
 * being added.
 */
final class OwedSettlements {
    static final int MAX = 20_000;

    /** Those that shared a write must share one again, and go before any that has no stamp yet. A lockout judges what the others leave. */
    private static final Comparator<PendingOp> BY_STAMP = Comparator.<PendingOp>comparingLong(
                    op -> op.stamp == PendingOp.NO_STAMP ? Long.MAX_VALUE : op.stamp)
            .thenComparing(op -> op.op instanceof Op.Lock);

    private final Map<BucketKey, List<PendingOp>> byBucket = new ConcurrentHashMap<>();
    private final OccasionalWarning overflow = new OccasionalWarning("dev.ratelimit.store");
    private int count;

    /** Completes when the store has the settlement, or when it is kept here. */
    CompletableFuture<?> keepIfUnanswered(PendingOp settlement) {
        return settlement.handle((answer, failure) -> failure == null || add(settlement));
    }

    /** What is owed to this operation's bucket, and then the operation. */
    List<PendingOp> removeAheadOf(PendingOp next) {
        if (!byBucket.containsKey(next.bucket.key())) {
            return List.of(next);
        }
        List<PendingOp> ops = new ArrayList<>();
        for (PendingOp failed : remove(next.bucket.key())) {
            if (!failed.lateAnswer.isDone()) {
                PendingOp again = failed.again(next.deadlineNanos);
                keepIfUnanswered(again);
                ops.add(again);
            }
        }
        ops.sort(BY_STAMP);
        ops.add(next);
        return ops;
    }

    synchronized Stream<BucketRef> buckets() {
        return byBucket.values().stream().map(ops -> ops.get(0).bucket).toList().stream();
    }

    synchronized void clear() {
        byBucket.clear();
        count = 0;
    }

    /** Of a bucket's lockouts only the latest is kept, or a flood in an outage would take all the room. */
    synchronized boolean add(PendingOp settlement) {
        List<PendingOp> earlier = byBucket.get(settlement.bucket.key());
        if (earlier != null
                && settlement.op instanceof Op.Lock
                && earlier.removeIf(owed -> owed.op instanceof Op.Lock)) {
            count--;
        }
        if (count == MAX) {
            overflow.warn(MAX + " settlements are waiting for the rate limit store. Further ones are dropped", null);
            return false;
        }
        count++;
        return byBucket.computeIfAbsent(settlement.bucket.key(), key -> new ArrayList<>(1))
                .add(settlement);
    }

    private synchronized List<PendingOp> remove(BucketKey key) {
        List<PendingOp> ops = Objects.requireNonNullElse(byBucket.remove(key), List.of());
        count -= ops.size();
        return ops;
    }
}
