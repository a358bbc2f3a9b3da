package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.time.Clock;
import java.util.List;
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

    /** Under {@code count=failures}: whether it is known how the call went. */
    private boolean decided;

    PolicyPermit(Clock clock, LimitRequest request, @Nullable CompletableFuture<ResolvedCaller> caller) {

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
        whenDecided(() -> {
            settle(actualCost, false, clock.nanos());
            keepCharge();
        });
    }

    /** The call did not run after all. */
    public void release() {
        whenDecided(() -> settle(0, true, clock.nanos()));
    }

    /** Under {@code count=failures}, the call counts as failed from now on, unless it has been settled at zero. */
    public void stopAwaitingOutcome() {
        whenDecided(this::keepCharge);
    }

    /** The call is over, so its slots are free too. */
    public void end() {
        whenDecided(() -> {
            keepCharge();
            charges().forEach(charge -> charge.end(charge.stopHolding(true, true)));
        });
    }

    /** Whether a concurrency limit had a say in this call. */
    public boolean neededSlot() {
        return wasEnforced() && charges().stream().anyMatch(Charge::needsSlot);
    }

    /** The refusal of a call whose slot has ended before it could start. */
    public Refusal tooLate() {
        return refusal(false, Refusal.Reason.UNAVAILABLE, null);
    }

    /**
     * Completes when the store has the settlement, or the call has no more time to wait for that.
     *
     * @param over whether the slots go back with it
     */
    CompletableFuture<?> settle(long actualCost, boolean over, long sinceNanos) {
        long difference;
        synchronized (this) {
            difference = settled ? 0 : Math.min(actualCost, Limit.MAX_TOKENS) - request.cost();
            decided |= !settled && actualCost == 0;
            settled = true;
        }
        return CompletableFuture.allOf(charges().stream()
                .map(charge -> charge.settle(difference, charge.stopHolding(actualCost == 0, over), sinceNanos))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** A failure, which starts a lockout if it leaves the caller's bucket empty. */
    private void keepCharge() {
        synchronized (this) {
            if (decided || !policy().countFailures()) {
                return;
            }
            decided = true;
        }
        for (Charge charge : charges()) {
            InProgress ended = charge.stopHolding(true, false);
            if (policy().hasLockout()
                    && charge.granted != null
                    && !charge.bucket.key().isGlobal()) {
                charge.lock(true, ended);
            } else {
                charge.end(ended);
            }
        }
    }

    private void whenDecided(Runnable action) {
        if (shadowAcquisition == null) {
            action.run();
        } else {
            shadowAcquisition.thenRun(action);
        }
    }

    private List<Charge> charges() {
        if (perKey == null) {
            return global == null ? List.of() : List.of(global);
        }
        return global == null ? List.of(perKey) : List.of(perKey, global);
    }

    CompletableFuture<ResolvedCaller> futureCaller() {
        return requireNonNull(caller);
    }

    /** The refusal that needs no bucket, because waiting would not help; null if the buckets have to be asked. */
    LimitResult.@Nullable Refused permanentRefusal() {
        LimitResult.Refused byOwn = permanentRefusal(caller().limits(), false);
        return byOwn != null ? byOwn : permanentRefusal(policy().globalLimits(), true);
    }

    private LimitResult.@Nullable Refused permanentRefusal(Limits limits, boolean isGlobal) {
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
