package dev.ratelimit.test;

import java.time.Duration;

/** Controls the limiter from a {@code @QuarkusTest}. Inject it; the bean exists only in test mode. */
public interface TestRateLimits {

    /** Fills every bucket, ends every pause and lockout, frees every slot, and forgets which callers are known. It undoes the other methods here too, so the calendar is today's again. */
    void resetAll();

    /** Admits every call, and counts none. */
    void disable();

    /** Ends {@link #disable}. */
    void enable();

    /**
     * Replaces the policy's {@code per-key} limits, or its {@code global} ones if it has no others.
     *
     * @param limits as in the configuration, such as {@code "2/h"}
     */
    void limit(String policy, String limits);

    /** Moves the buckets' clock forward, so that tokens return, waiting calls start and the calendar moves on. The clock also keeps running. */
    void advance(Duration duration);
}
