package dev.ratelimit;

import java.time.Duration;
import java.util.Optional;

/**
 * Why a call was refused. A {@link RateLimitExceededException} carries one, and each is also fired as an asynchronous
 * CDI event. Applications do not implement it, so it may gain methods.
 */
public interface Refusal {

    /** Whether to try again. */
    enum Reason {
        /** The bucket or its queue is full, or paused. Try later. */
        EXHAUSTED,
        /** The cost is more than the bucket can ever take within the allowed wait. */
        NEVER_FITS,
        /** The caller's limit is {@code blocked}. */
        BLOCKED,
        /** No decision could be made: the store has failed, or the node is shutting down. */
        UNAVAILABLE
    }

    /** What refused the call. */
    enum Kind {
        /** A rate, or its queue. */
        RATE,
        /** A calendar quota. */
        QUOTA,
        /** A concurrency limit. */
        CONCURRENCY,
        /** The policy's {@code lockout}. */
        LOCKOUT,
        /** {@link RateLimiter.Bucket#pause}. */
        PAUSE,
        /** The global bucket has room, but {@code fair} or {@code reserve} keeps it for other callers. */
        FAIR_USE,
        /** The limit is {@code blocked}. */
        BLOCKED,
        /** No limit: the reason is {@link Reason#UNAVAILABLE}. */
        STORE
    }

    /** The policy that refused. */
    String policy();

    Reason reason();

    /** If several limits of the bucket refuse, the one that does so for the longest. */
    Kind kind();

    /** Whether it was the bucket of all callers that refused, not the caller's own. */
    boolean isGlobal();

    /** Whether the policy is in shadow mode, so that the call went on all the same. */
    boolean isShadow();

    /** After this time the same call passes, unless others come first. Empty if waiting will not help. */
    Optional<Duration> retryAfter();

    /** The HTTP status: the policy's, or 503 for {@link Reason#UNAVAILABLE}. A REST client's default is 503 too. */
    int status();

    /** The caller's key as text, for logs. It may be whatever the client sent, cut to 256 characters. */
    String caller();
}
