package dev.ratelimit.runtime.bucket;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One operation of a {@link Write}. Most stand for the method of {@link Bucket} with their name. */
public sealed interface Op {
    /** The operation that changes what a grant took by {@code difference}. */
    static Op settling(Decision.Granted grant, long difference) {
        return difference < 0
                ? new GiveBack(grant.state(), grant.cost(), grant.waitNanos(), -difference)
                : new Debit(difference);
    }

    /**
     * What a call asks of a bucket.
     *
     * @param maxWaitNanos the longest it will wait in a queue; 0 makes any bucket a token bucket
     * @param reservedPercent the part of the bucket that is kept from this call
     * @param holds what the call holds of the bucket until it ends
     */
    record Take(long cost, long maxWaitNanos, int reservedPercent, InProgress holds) implements Op {
        /** For a call whose turn in a queue has come. It has its tokens, and no pause stops it. */
        public static final Take SLOT_ALONE = new Take(0, 0, 0, InProgress.ONE_SLOT);

        public Take(long cost, long maxWaitNanos, int reservedPercent) {
            this(cost, maxWaitNanos, reservedPercent, InProgress.NONE);
        }

        public static Take of(long cost) {
            return new Take(cost, Limit.FOREVER, 0);
        }

        /** The highest level that this call may leave behind. */
        long ceiling(Limit limit) {
            long capacity = limit.burst() + limit.queue();
            if (reservedPercent == 0) {
                return capacity;
            }
            return Math.min(capacity, Math.max(cost, capacity - capacity * reservedPercent / 100));
        }
    }

    /** Changes nothing: it is there for the state that comes back. */
    record Read() implements Op {}

    /** Returns {@code tokens} of the {@link Decision.Granted} that had this state, cost and wait. */
    record GiveBack(BucketState granted, long cost, long waitNanos, long tokens) implements Op {}

    record Debit(long tokens) implements Op {}

    record Lease(long tokens, long nanos) implements Op {}

    /** Only nodes of the first release send it, where later ones send an {@link Add}. */
    record Raise(BucketState floor) implements Op {}

    /** Charges what a node admitted by itself during an outage, and has not leaked since. */
    record Add(BucketState spent) implements Op {}

    record Pause(long untilNanos) implements Op {}

    /**
     * Starts a lockout, which is a pause, unless one is running.
     *
     * @param onlyIfEmpty whether the bucket must have no token left, even if all undecided ones came back
     */
    record Lock(long untilNanos, boolean onlyIfEmpty) implements Op {}

    record Reset() implements Op {}

    /** Tokens that a node took from its local share. */
    record Use(long atNanos, long tokens) {}

    /**
     * Says that no node uses its local share before {@code untilNanos}, and what all have used so far. It stands first in
     * a write, which then has no effect unless it leaves a bucket that is half empty by that time.
     *
     * @param uses oldest first
     */
    record Recall(long untilNanos, List<Use> uses) implements Op {
        /** The bucket after these uses. Those from before its own time are in it already, since every write recalls first. */
        public @Nullable BucketState replay(@Nullable BucketState stored, Limits limits) {
            BucketState state = stored;
            for (Use use : uses) {
                if (stored == null || use.atNanos > stored.atNanos()) {
                    Bucket bucket = new Bucket(state, limits, use.atNanos);
                    bucket.debit(use.tokens);
                    state = bucket.state();
                }
            }
            return state;
        }
    }

    /** Returns {@code tokens} of the {@link Use} at that time, which a {@link Recall} has charged and which still has this cost. */
    record Refund(long atNanos, long cost, long tokens) implements Op {}
}
