package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;

/**
 * What a call asks of one policy. A call with several policies has one of these for each.
 *
 * @param hints what the entry point knows about the caller
 * @param cost of the whole call
 * @param maxWaitNanos the longest that the call waits in this policy's queues together
 * @param paid the part of the cost that an earlier ticket covers. That ticket also has the call's slots
 * @param mayLockOut false if a refusal would not be the caller's fault
 * @param outgoing whether a REST client makes the call, so that the application's own caller is not told of this limit
 */
public record LimitRequest(
        Policy policy,
        CallerHints hints,
        long cost,
        CostKind costKind,
        long maxWaitNanos,
        long paid,
        boolean mayLockOut,
        boolean outgoing) {

    /** Where the cost comes from. */
    public enum CostKind {
        FIXED,
        /** The value at {@code costFrom}. */
        ESTIMATE,
        /** {@code defaultCost}: an estimate that the caller did not choose, so it has to fit their bucket. */
        DEFAULT
    }

    public LimitRequest(Policy policy, CallerHints hints, long cost, CostKind costKind, long maxWaitNanos) {
        this(policy, hints, cost, costKind, maxWaitNanos, 0, true, false);
    }

    /** A cost of one, with the policy's own longest wait. */
    public static LimitRequest of(Policy policy, CallerHints hints) {
        return new LimitRequest(policy, hints, 1, CostKind.FIXED, Limit.FOREVER);
    }

    public LimitRequest withCost(long newCost) {
        return new LimitRequest(policy, hints, newCost, costKind, maxWaitNanos, paid, mayLockOut, outgoing);
    }

    public LimitRequest afterPaying(long tokens) {
        return new LimitRequest(policy, hints, cost, costKind, maxWaitNanos, tokens, mayLockOut, outgoing);
    }

    public LimitRequest withMaxWait(long nanos) {
        return new LimitRequest(policy, hints, cost, costKind, nanos, paid, mayLockOut, outgoing);
    }

    /** For a call that this node has no thread to wait with. */
    public LimitRequest withoutQueue() {
        return new LimitRequest(policy, hints, cost, costKind, 0, paid, false, outgoing);
    }

    public LimitRequest ofRestClient() {
        return new LimitRequest(policy, hints, cost, costKind, maxWaitNanos, paid, mayLockOut, true);
    }

    public LimitRequest withHints(CallerHints newHints) {
        return new LimitRequest(policy, newHints, cost, costKind, maxWaitNanos, paid, mayLockOut, outgoing);
    }

    public LimitRequest withPolicy(Policy newPolicy) {
        return new LimitRequest(newPolicy, hints, cost, costKind, maxWaitNanos, paid, mayLockOut, outgoing);
    }

    /** For so many calls at once. A default cost is fitted to the bucket only for a single call. */
    public LimitRequest times(int calls) {
        CostKind kind = calls > 1 && costKind == CostKind.DEFAULT ? CostKind.ESTIMATE : costKind;
        return new LimitRequest(
                policy,
                hints,
                Math.min(cost, Long.MAX_VALUE / calls) * calls,
                kind,
                maxWaitNanos,
                paid,
                mayLockOut,
                outgoing);
    }

    /** Within one call: whether both are for one policy, and their arguments do not name different callers. */
    public boolean isForSameCallerAs(LimitRequest other) {
        String argument = hints.argument();
        return policy.name().equals(other.policy.name())
                && (argument == null || other.hints.argument() == null || argument.equals(other.hints.argument()));
    }

    public boolean needsUser() {
        return CallerResolver.needsUser(policy, hints);
    }

    /** The whole cost for this caller. */
    long costFor(ResolvedCaller caller) {
        return costKind == CostKind.DEFAULT ? fitted(fitted(cost, caller.limits()), policy.globalLimits()) : cost;
    }

    private long fitted(long tokens, Limits limits) {
        return limits.canEverFit(tokens, maxWaitNanos) ? tokens : limits.smallestBurst();
    }
}
