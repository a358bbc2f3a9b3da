package dev.ratelimit.runtime.bucket;

/**
 * One limit of a bucket. Each kind of limit is one implementation, which says how used tokens return. Only the
 * arithmetic, the syntax and the codec know the kinds; all other code uses this interface.
 */
public sealed interface Limit permits RateLimit {
    /** Longer than any wait (73 years), yet safe to add to a time. */
    long FOREVER = 1L << 61;

    /** The largest count, burst, queue or cost. */
    long MAX_TOKENS = 1_000_000_000_000_000L;

    /** The period as written, not reduced: it tells a line's limits apart when the line changes. */
    long periodNanos();

    /** The tokens that pass at once. */
    long burst();

    /** The tokens that may wait beyond the burst. */
    long queue();

    /** The longest wait, or {@link #FOREVER} if only {@link #queue} bounds it. */
    long maxWaitNanos();

    /** The tokens that return in that time. */
    Level leakedIn(long nanos);

    /** How long until {@code level} has leaked down to {@code tokens}, rounded up. */
    long nanosToFall(Level level, long tokens);

    /** The part of this limit that belongs to {@code some} of {@code all} nodes. It never rounds to zero. */
    Limit part(int some, int all);

    default boolean queues() {
        return queue() > 0;
    }

    /** How long the whole burst takes to return. */
    default long refillNanos() {
        return nanosToFall(Level.of(burst(), periodNanos()), 0);
    }
}
