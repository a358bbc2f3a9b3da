package dev.ratelimit.runtime.bucket;

import java.time.Duration;

/**
 * One rate with its burst and its queue.
 *
 * @param count tokens that return in each period
 * @param periodNanos the period as written, not reduced: it tells a line's limits apart when the line changes
 * @param burst tokens that pass at once
 * @param queue tokens that may wait beyond the burst
 * @param maxWaitNanos the longest wait, or {@link #FOREVER} if only {@code queue} bounds it
 */
public record Limit(long count, long periodNanos, long burst, long queue, long maxWaitNanos) {

    /** Longer than any wait (73 years), yet safe to add to a time. */
    public static final long FOREVER = 1L << 61;

    /** The largest count, burst, queue or cost. */
    public static final long MAX_TOKENS = 1_000_000_000_000_000L;

    public Limit {
        if (count < 1 || periodNanos < 1 || burst < 1 || queue < 0 || maxWaitNanos < 0) {
            throw new IllegalArgumentException("A limit needs a positive count, period and burst");
        }
    }

    /** A token bucket. */
    public static Limit of(long count, Duration period, long burst) {
        return new Limit(count, period.toNanos(), burst, 0, FOREVER);
    }

    public Limit withQueue(long places) {
        return new Limit(count, periodNanos, burst, places, FOREVER);
    }

    public Limit withQueue(Duration longestWait) {
        long nanos = longestWait.toNanos();
        return new Limit(count, periodNanos, burst, leakedIn(nanos).roundedUp(), nanos);
    }

    public boolean queues() {
        return queue > 0;
    }

    /** The tokens that return in that time. */
    public Level leakedIn(long nanos) {
        return Level.ofProduct(nanos, count, periodNanos);
    }

    /** How long until {@code level} has leaked down to {@code tokens}, rounded up. */
    public long nanosToFall(Level level, long tokens) {
        long whole = level.whole() - tokens;
        return whole < 0 ? 0 : Wide.divideUp(whole, periodNanos, level.part(), count);
    }

    /** How long the whole burst takes to return. */
    public long refillNanos() {
        return Wide.divideUp(burst, periodNanos, 0, count);
    }

    /** One node's part of this limit. It never rounds to zero. */
    Limit share(int nodes) {
        return new Limit(
                count,
                Wide.divideUp(periodNanos, nodes, 0, 1),
                Math.max(1, burst / nodes),
                queues() ? Math.max(1, queue / nodes) : 0,
                maxWaitNanos);
    }
}
