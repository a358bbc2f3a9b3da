package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.BucketStore;
import dev.ratelimit.runtime.time.Clock;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What one call holds of one policy: its charges to the caller's bucket and to the global one.
 *
 * <p>An {@link Acquisition} fills it in, and the future that ends the acquisition publishes it. After that any thread
 * may settle it, and only the first settlement counts. A shadow policy's permit is handed out before it is filled in, so
 * settling it waits for its own acquisition.
 */
public final class PolicyPermit {
    private final BucketStore store;
    private final Clock clock;
    private final LimitRequest request;

    /** Null while the policy is disabled. */
    private final @Nullable CompletableFuture<ResolvedCaller> caller;

    @Nullable
    Charge perKey;

    @Nullable
    Charge global;

    @Nullable
    CompletableFuture<?> shadowAcquisition;

    long waitedNanos;
    private boolean settled;

    /** The call's part in one bucket. */
    final class Charge {
        final BucketRef bucket;
        private final int reservedPercent;

        /** Set when the call has its tokens and, in a queue, its turn has come. */
        Decision.@Nullable Granted granted;

        Charge(BucketKey key, Limits limits, int reservedPercent) {
            this.bucket = policy().bucket(key, limits);
            this.reservedPercent = reservedPercent;
        }

        PolicyPermit permit() {
            return PolicyPermit.this;
        }

        Op.Take take() {
            long maxWait = request.maxWaitNanos();
            return new Op.Take(
                    request.cost(),
                    maxWait == Limit.FOREVER ? maxWait : Math.max(0, maxWait - waitedNanos),
                    reservedPercent);
        }

        LimitResult.Refused refusal(Refusal.Reason reason, Decision.@Nullable Refused decision) {
            return PolicyPermit.this.refusal(bucket.key().isGlobal(), reason, decision);
        }
    }

    PolicyPermit(
            BucketStore store, Clock clock, LimitRequest request, @Nullable CompletableFuture<ResolvedCaller> caller) {
        this.store = store;
        this.clock = clock;
        this.request = request;
        this.caller = caller;
    }

    public LimitRequest request() {
        return request;
    }

    public Policy policy() {
        return request.policy();
    }

    public boolean isFor(String policy) {
        return policy().name().equals(policy);
    }

    /** Whether the policy had a say in this call: it is enforced, and the caller is not exempt. */
    public boolean wasEnforced() {
        return policy().isEnforced() && caller().status() != ResolvedCaller.Status.EXEMPT;
    }

    /** Only for a policy that has decided. */
    public ResolvedCaller caller() {
        return futureCaller().join();
    }

    /** The time spent in queues, or that a shadow policy would have made the call spend. */
    public long waitedNanos() {
        return waitedNanos;
    }

    /** What the caller's own bucket said, if it has one. */
    public @Nullable Decision own() {
        return perKey == null ? null : perKey.granted;
    }

    /** Replaces the cost that was charged with the true one. */
    public void settle(long actualCost) {
        if (shadowAcquisition == null) {
            settle(actualCost, clock.nanos());
        } else {
            shadowAcquisition.thenRun(() -> settle(actualCost, clock.nanos()));
        }
    }

    /** Completes when the store has the settlement, or the call has no more time to wait for that. */
    CompletableFuture<?> settle(long actualCost, long sinceNanos) {
        synchronized (this) {
            if (settled) {
                return completedFuture(null);
            }
            settled = true;
        }
        long difference = Math.min(actualCost, Limit.MAX_TOKENS) - request.cost();
        return CompletableFuture.allOf(settle(perKey, difference, sinceNanos), settle(global, difference, sinceNanos));
    }

    private CompletableFuture<?> settle(@Nullable Charge charge, long difference, long sinceNanos) {
        return charge == null || charge.granted == null || difference == 0
                ? completedFuture(null)
                : store.settle(charge.bucket, charge.granted, difference, sinceNanos);
    }

    CompletableFuture<ResolvedCaller> futureCaller() {
        return requireNonNull(caller);
    }

    /** The refusal that needs no bucket, because waiting would not help; null if the buckets have to be asked. */
    LimitResult.@Nullable Refused hopeless() {
        LimitResult.Refused byOwn = hopeless(caller().limits(), false);
        return byOwn != null ? byOwn : hopeless(policy().globalLimits(), true);
    }

    private LimitResult.@Nullable Refused hopeless(Limits limits, boolean isGlobal) {
        if (limits.isBlocked()) {
            return refusal(isGlobal, Refusal.Reason.BLOCKED, null);
        }
        return limits.canEverFit(request.cost(), request.maxWaitNanos())
                ? null
                : refusal(isGlobal, Refusal.Reason.NEVER_FITS, null);
    }

    LimitResult.Refused refusal(boolean isGlobal, Refusal.Reason reason, Decision.@Nullable Refused decision) {
        long retryAfter = decision == null ? 0 : decision.retryAfterNanos();
        return new LimitResult.Refused(request, caller(), isGlobal, reason, retryAfter, isGlobal ? null : decision);
    }
}
