package dev.ratelimit;

import io.smallrye.mutiny.Uni;
import java.time.Duration;

/**
 * Does from code what {@link RateLimited} does. Inject it.
 *
 * <pre>{@code
 * Permit permit = limiter.policy("llm").key(user).cost(estimate).acquireAndAwait();
 * permit.settle(actual);
 * }</pre>
 *
 * <p>Applications do not implement this interface or those that it returns, so they may gain methods.
 */
public interface RateLimiter {

    /**
     * A call of cost 1 to this policy, by the caller of the current request.
     *
     * @throws IllegalArgumentException if no such policy is configured
     */
    Call policy(String name);

    /**
     * The permit of the {@link RateLimited} method that is running. Take it in the method's body; it can then be settled
     * later, from any thread.
     *
     * @throws IllegalStateException if no such method is running
     */
    Permit currentPermit();

    /**
     * A bucket to look at or act on. What it does holds for the whole cluster. A {@code Uni} acts when subscribed to,
     * and fails with {@link StoreUnavailableException} if the store does, or if a resolver bean's failure leaves
     * the caller's key or plan unknown.
     */
    interface Bucket {

        /** How full the bucket is, without charging it. */
        Uni<Usage> peek();

        Usage peekAndAwait();

        /** The plan, and how full the bucket is under each of its limits, without charging it. */
        Uni<PlanUsage> peekAll();

        PlanUsage peekAllAndAwait();

        /** Fills the bucket with tokens and ends any pause or lockout. */
        Uni<Void> reset();

        void resetAndAwait();

        /** Lets no call start for this long. Calls in a queue go on waiting if they may wait so long, and all others are refused. */
        Uni<Void> pause(Duration duration);

        void pauseAndAwait(Duration duration);

        /**
         * Adds tokens to each of the bucket's calendar quotas, for this period. It fails with {@link IllegalStateException} if
         * there is no quota, or it has had 1,000 grants in this period.
         *
         * @throws IllegalArgumentException unless the tokens are from 1 to 10^15
         */
        Uni<Void> grant(long tokens);

        /** As {@link #grant(long)}, but a repeat with the same id, in this period or the next, does nothing. */
        Uni<Void> grant(long tokens, String id);

        void grantAndAwait(long tokens);

        void grantAndAwait(long tokens, String id);
    }

    /**
     * A call to make, which never changes: each method returns another. As a {@link Bucket} it is the caller's own, or
     * the global one if the policy has no other.
     */
    interface Call extends Bucket {

        /** Names the caller, with one value for each source of the policy's {@code key}. */
        Call key(String... values);

        /** Names a caller who has no key, such as an anonymous user, by IP address. */
        Call address(String address);

        /** Uses this plan instead of the one that {@code plan-from} would pick. */
        Call plan(String name);

        /** The tokens to take, at least 1. */
        Call cost(long tokens);

        /** Shortens the wait in the policy's queues. */
        Call maxWait(Duration maxWait);

        /** This call and one to another policy, acquired all or nothing. Other methods go on to apply to this one. */
        Call and(Call other);

        /** The bucket that all the policy's callers share. */
        Bucket global();

        /**
         * Takes the tokens when subscribed to, waiting in a queue without holding a thread. It fails with {@link
         * RateLimitExceededException} if refused. Cancelling gives up the place.
         */
        Uni<Permit> acquire();

        /** As {@link #acquire}, but blocks; not for an event loop. */
        Permit acquireAndAwait();
    }
}
