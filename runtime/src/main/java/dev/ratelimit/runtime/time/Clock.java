package dev.ratelimit.runtime.time;

/** The time of the buckets. It is never negative, never goes back, and does not follow the wall clock. */
@FunctionalInterface
public interface Clock {

    long nanos();

    /** What to add to {@link #nanos} to get the time since 1970. Calendar quotas need it, and so do the reset times that clients see. */
    default long wallOffsetNanos() {
        return 0;
    }

    static long secondsRoundedUp(long nanos) {
        return Math.floorDiv(nanos + 999_999_999, 1_000_000_000);
    }
}
