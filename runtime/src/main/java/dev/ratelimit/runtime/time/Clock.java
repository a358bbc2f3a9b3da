package dev.ratelimit.runtime.time;

/** The time of the buckets. It is never negative, never goes back, and has nothing to do with the wall clock. */
@FunctionalInterface
public interface Clock {

    long nanos();
}
