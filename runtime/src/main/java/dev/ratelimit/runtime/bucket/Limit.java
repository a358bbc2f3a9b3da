package dev.ratelimit.runtime.bucket;

/**
 * One limit of a bucket. Each kind of limit is one implementation. Only the arithmetic, the syntax and the codec know
 * the kinds; all other code uses this interface.
 */
public sealed interface Limit permits RateLimit, CalendarQuota, Concurrency {
    /** Longer than any wait (73 years), yet safe to add to a time. */
    long FOREVER = 1L << 61;

    /** The largest count, burst, queue or cost. */
    long MAX_TOKENS = 1_000_000_000_000_000L;

    /** The tokens, or for a concurrency limit the calls, that pass at once. */
    long burst();

    /** The tokens that may wait beyond the burst. */
    default long queue() {
        return 0;
    }

    /** The period of a rate; 0 for other kinds. */
    default long periodNanos() {
        return 0;
    }

    /** The time in which the whole burst returns; 0 if time does not bring it back. */
    long windowNanos(long nowNanos);

    /** So many tokens in so many whole seconds. */
    record Window(long tokens, long seconds) {}

    /** What a client may plan with. Unless rounding to seconds would understate the rate, it is the burst and the time in which that returns. */
    default Window window(long nowNanos) {
        return new Window(burst(), Math.floorDiv(windowNanos(nowNanos) + 999_999_999, 1_000_000_000));
    }

    /** The part of this limit that belongs to {@code some} of {@code all} nodes. It never rounds to zero. */
    Limit part(int some, int all);

    default boolean queues() {
        return queue() > 0;
    }

    /** Whether it counts the calls in progress, whatever they cost, instead of tokens. */
    default boolean countsCalls() {
        return false;
    }
}
