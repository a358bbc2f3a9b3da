package dev.ratelimit.test;

import java.time.Duration;

/** Controls the limiter from a {@code @QuarkusTest}. Inject it; the bean exists only in test mode. */
public interface TestRateLimits {

    /** Fills every bucket, ends every pause and lockout, frees every slot, and forgets which callers are known. */
    void resetAll();

    /** Moves the buckets' clock forward, so that tokens return, waiting calls start and the calendar moves on. The clock also keeps running. */
    void advance(Duration duration);
}
