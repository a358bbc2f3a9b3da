package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;

/**
 * What a call asks of one policy. A call with several policies has one of these for each.
 *
 * @param hints what the entry point knows about the caller
 * @param maxWaitNanos the longest that the call waits in this policy's queues together
 * @param takesSlot false if the call has its slots already, and only pays more
 */
public record LimitRequest(Policy policy, CallerHints hints, long cost, long maxWaitNanos, boolean takesSlot) {
    public LimitRequest(Policy policy, CallerHints hints, long cost, long maxWaitNanos) {
        this(policy, hints, cost, maxWaitNanos, true);
    }

    /** A cost of one, with the policy's own longest wait. */
    public static LimitRequest of(Policy policy, CallerHints hints) {
        return new LimitRequest(policy, hints, 1, Limit.FOREVER);
    }

    public LimitRequest withCost(long newCost) {
        return new LimitRequest(policy, hints, newCost, maxWaitNanos, takesSlot);
    }

    /** For a call that this policy has admitted at a lower cost. */
    public LimitRequest remainder(long owed) {
        return new LimitRequest(policy, hints, owed, maxWaitNanos, false);
    }

    public LimitRequest withMaxWait(long nanos) {
        return new LimitRequest(policy, hints, cost, nanos, takesSlot);
    }

    public LimitRequest withHints(CallerHints newHints) {
        return new LimitRequest(policy, newHints, cost, maxWaitNanos, takesSlot);
    }

    public LimitRequest withPolicy(Policy newPolicy) {
        return new LimitRequest(newPolicy, hints, cost, maxWaitNanos, takesSlot);
    }

    /** What the call asks of a bucket with these limits. */
    Op.Take take(Limits limits, long waitedNanos, int reservedPercent) {
        return new Op.Take(
                cost,
                maxWaitNanos == Limit.FOREVER ? maxWaitNanos : Math.max(0, maxWaitNanos - waitedNanos),
                reservedPercent,
                InProgress.of(takesSlot && limits.hasConcurrency() ? 1 : 0, policy.countFailures() ? cost : 0));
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
