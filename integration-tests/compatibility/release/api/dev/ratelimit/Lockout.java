package dev.ratelimit;

import java.time.Duration;

/**
 * A caller has been locked out. It is fired as an asynchronous CDI event, once, on the node that started the lockout.
 * Applications do not implement it, so it may gain methods.
 */
public interface Lockout {
    String policy();

    /** As {@link Refusal#caller}. */
    String caller();

    /** How long the caller is refused, unless their bucket is reset. */
    Duration duration();

    /** Whether the policy is in shadow mode, so that the caller's calls go on all the same. */
    boolean isShadow();
}
