package dev.ratelimit.runtime.time;

/** Runs short tasks at a time of the buckets' clock, earliest first. */
@FunctionalInterface
public interface Timer {

    void at(long nanos, Runnable task);
}
