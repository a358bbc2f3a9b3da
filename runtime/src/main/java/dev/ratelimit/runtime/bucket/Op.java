package dev.ratelimit.runtime.bucket;

/** One operation of a {@link Write}. Each stands for the method of {@link Bucket} with its name. */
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
     */
    record Take(long cost, long maxWaitNanos, int reservedPercent) implements Op {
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

    record Raise(BucketState floor) implements Op {}

    record Pause(long untilNanos) implements Op {}

    record Reset() implements Op {}
}
