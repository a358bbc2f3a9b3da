package dev.ratelimit.runtime.bucket;

/**
 * What a call asks of a bucket.
 *
 * @param cost the tokens
 * @param maxWaitNanos the longest it will wait in a queue; 0 makes any bucket a token bucket
 * @param reservedPercent the part of the bucket that is kept from this call
 */
public record Charge(long cost, long maxWaitNanos, int reservedPercent) {

    public static Charge of(long cost) {
        return new Charge(cost, Limit.FOREVER, 0);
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
