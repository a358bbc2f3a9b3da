package dev.ratelimit;

import java.time.Duration;

/** An admitted call. It needs no closing: left alone, it keeps what it was charged. */
public interface Permit {

    /**
     * Replaces the cost that was charged with the true one, from any thread and without blocking. More leaves debt that
     * later calls wait out. Less gives tokens back, but never leaves more than if they had not been taken. Only the
     * first settlement counts.
     *
     * @param actualCost zero or more
     * @throws IllegalStateException if the call was charged to several policies
     */
    void settle(long actualCost);

    /** As {@link #settle(long)}, for one of the call's policies. */
    void settle(String policy, long actualCost);

    /** How long the call waited in queues. */
    Duration waited();
}
