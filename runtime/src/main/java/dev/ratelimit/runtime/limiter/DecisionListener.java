package dev.ratelimit.runtime.limiter;

import dev.ratelimit.QuotaThreshold;

/** Is told of each decision, shadow ones too, on whichever thread made it. It must be quick. What it throws is logged. */
public interface DecisionListener {
    /** The listener for the call that is entering on this thread, which may be decided on another. */
    default DecisionListener forThisCall() {
        return this;
    }

    /** Once for each policy of the call. */
    default void admitted(Ticket ticket) {}

    /** Only for the policy that refused. */
    default void refused(LimitResult.Refused refused) {}

    default void reached(QuotaThreshold threshold) {}

    default void lockedOut(StartedLockout lockout) {}

    /** For each policy whose key the call lacks a value of, before the decision. */
    default void keyIsMissing(Ticket ticket) {}
}
