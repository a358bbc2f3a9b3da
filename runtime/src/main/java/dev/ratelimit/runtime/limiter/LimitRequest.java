package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;

/**
 * What a call asks of one policy. A call with several policies has one of these for each.
 *
 * @param hints what the entry point knows about the caller
 * @param maxWaitNanos the longest that the call waits in this policy's queues together
 */
public record LimitRequest(Policy policy, CallerHints hints, long cost, long maxWaitNanos) {
    /** A cost of one, with the policy's own longest wait. */
    public static LimitRequest of(Policy policy, CallerHints hints) {
        return new LimitRequest(policy, hints, 1, Limit.FOREVER);
    }

    public LimitRequest withCost(long newCost) {
        return new LimitRequest(policy, hints, newCost, maxWaitNanos);
    }

    public LimitRequest withMaxWait(long nanos) {
        return new LimitRequest(policy, hints, cost, nanos);
    }

    public LimitRequest withHints(CallerHints newHints) {
        return new LimitRequest(policy, newHints, cost, maxWaitNanos);
    }

    public LimitRequest withPolicy(Policy newPolicy) {
        return new LimitRequest(newPolicy, hints, cost, maxWaitNanos);
    }

    public boolean needsUser() {
        return CallerResolver.needsUser(policy, hints);
    }

    /** Whether both of the caller's buckets would admit this if nobody else used them. */
    public boolean canEverFit(ResolvedCaller caller) {
        return caller.limits().canEverFit(cost, maxWaitNanos)
                && policy.globalLimits().canEverFit(cost, maxWaitNanos);
    }
}
