package dev.ratelimit;

import java.time.Duration;

/**
 * An admitted call. Under a concurrency limit, a permit from {@link RateLimiter.Call#acquire} holds its slot until it is closed.
 * Otherwise it needs no closing: left alone, it keeps what it was charged.
 */
public interface Permit extends AutoCloseable {

    /**
     * Replaces the cost that was charged with the true one, from any thread and without blocking. More leaves debt that
     * later calls wait out. Less gives tokens back, but never leaves more than if they had not been taken. Only the
     * first settlement counts.
     *
     * @param actualCost zero or more
     * @throws IllegalStateException if the call was charged to several policies, unless exactly one has a {@link
     *     RateLimited#costFrom}, which is then the one settled
     */
    void settle(long actualCost);

    /** As {@link #settle(long)}, for one of the call's policies. */
    void settle(String policy, long actualCost);

    /** How long the call waited in queues. */
    Duration waited();

    /**
     * Says that the call is over, without blocking: its slots are free, and under {@code count=failures} it has failed unless it was
     * settled at zero. It may still be settled afterwards. On the permit of a {@link RateLimited} method this does nothing, since
     * that call ends with the method.
     */
    @Override
    default void close() {}
}
