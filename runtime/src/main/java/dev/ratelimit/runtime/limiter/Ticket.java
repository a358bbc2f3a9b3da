package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.QuotaUsage;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.time.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What an admitted call holds of one policy: its tokens and slots, in the caller's bucket and in the global one. The call ends with
 * {@link #settle}, {@link #judge} and {@link #close}, in any order. The first use of each counts, and later ones do nothing. {@link #endWith} and
 * {@link #release} are two ways to settle.
 *
 * <p>An {@link Acquisition} fills the ticket in, and the future that ends the acquisition publishes it. After that any thread may
 * use it. A shadow policy's ticket is handed out before it is filled in, so what is done to it waits for its own acquisition.
 */
public final class Ticket {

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
    private long settledAt;
    private boolean refunded;
    private boolean judged;
    private volatile boolean released;

    Ticket(Clock clock, LimitRequest request, @Nullable CompletableFuture<ResolvedCaller> caller) {
        this.clock = clock;
        this.request = request;
        this.caller = caller;
    }

    /** Replaces the tokens that this ticket took with their true number. Under {@code count=failures}, only zero is a success. */
    public void settle(long tokens) {
        whenDecided(() -> {
            settle(tokens, false, clock.nanos());
            fail();
        });
    }

    /** Under {@code count=failures}, a success gets its tokens back. A failure keeps them, and may start a lockout. */
    public void judge(boolean succeeded) {
        if (policy().countFailures()) {
            whenDecided(succeeded ? this::succeed : this::fail);
        }
    }

    /** Under {@code refund-on}, a call with that status gets its quota tokens back. It cannot be settled afterwards. */
    public void endWith(int status) {
        if (policy().isActive() && policy().billing().refundOn().contains(status)) {
            whenDecided(() -> {
                long tokens;
                synchronized (this) {
                    tokens = refunded ? 0 : settled ? settledAt : tokens();
                    refunded = true;
                    settled = true;
                }
                if (tokens > 0) {
                    charges().forEach(charge -> charge.refundQuota(tokens));
                }
            });
        }
    }

    /** Frees the call's slots. */
    public void close() {
        if (policy().hasQueueOrSlots()) {
            whenDecided(() -> charges().forEach(charge -> charge.end(charge.stopHolding(false, true))));
        }
    }

    /** The call did not run after all, so it is settled at zero and closed, in one write. */
    public void release() {
        released = true;
        whenDecided(() -> settle(0, true, clock.nanos()));
    }

    public boolean isReleased() {
        return released;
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

    /** Whether the call counts against the policy: that is enforced, the caller is not exempt, and the ticket is not released. */
    public boolean counts() {
        return policy().isEnforced() && !caller().isExempt() && !released;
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

    /** Whether a concurrency limit had a say in this call. */
    public boolean neededSlot() {
        return counts() && ((perKey != null && perKey.needsSlot()) || (global != null && global.needsSlot()));
    }

    /** The refusal of a call whose slot has ended before it could start. */
    public Refusal tooLate() {
        return refusal(false, Refusal.Kind.STORE);
    }

    /** The tokens that this ticket takes. Only for a policy that has decided. */
    long tokens() {
        return Math.max(0, request.costFor(caller()) - request.paid());
    }

    /** What the call asks of a bucket with these limits. */
    Op.Take take(Limits limits, int reservedPercent) {
        long tokens = tokens();
        return new Op.Take(
                tokens,
                waitLeftNanos(),
                reservedPercent,
                InProgress.of(needsSlot(limits) ? 1 : 0, policy().countFailures() ? tokens : 0));
    }

    long waitLeftNanos() {
        long maxWait = request.maxWaitNanos();
        return maxWait == Limit.FOREVER ? maxWait : Math.max(0, maxWait - waitedNanos);
    }

    /** The tokens that the call took beyond a quota when it was admitted. */
    public long overage() {
        return Math.max(overage(perKey), overage(global));
    }

    private static long overage(@Nullable Charge charge) {
        return charge == null || charge.granted == null || charge.granted.issuer() != null
                ? 0
                : QuotaUsage.overageOf(charge.granted);
    }

    boolean needsSlot(Limits limits) {
        return request.paid() == 0 && limits.hasConcurrency();
    }

    /**
     * Completes when the store has the settlement, or the call has no more time to wait for that.
     *
     * @param withSlots whether the slots go back in the same write
     */
    CompletableFuture<?> settle(long tokens, boolean withSlots, long sinceNanos) {
        boolean first;
        synchronized (this) {
            first = !settled;
            judged |= first && tokens == 0;
            settledAt = first ? Math.min(tokens, Limit.MAX_TOKENS) : settledAt;
            settled = true;
        }
        return CompletableFuture.allOf(charges().stream()
                .map(charge -> charge.settle(
                        first ? Math.min(tokens, Limit.MAX_TOKENS) - tokens() : 0,
                        charge.stopHolding(tokens == 0, withSlots),
                        sinceNanos))
                .toArray(CompletableFuture<?>[]::new));
    }

    private synchronized boolean isFirstJudgement() {
        boolean first = !judged;
        judged = true;
        return first && policy().countFailures();
    }

    private void succeed() {
        if (isFirstJudgement()) {
            settle(0, false, clock.nanos());
        }
    }

    private void fail() {
        if (!isFirstJudgement()) {
            return;
        }
        for (Charge charge : charges()) {
            InProgress ended = charge.stopHolding(true, false);
            if (policy().hasLockout()
                    && charge.granted != null
                    && !isPlanUnknown()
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

    /** If so, {@code per-key} may admit the call, but cannot say that the caller is over the limit. */
    private boolean isPlanUnknown() {
        return caller().unknown() == ResolvedCaller.Unknown.PLAN;
    }

    /** The refusal that needs no bucket, because waiting would not help; null if the buckets have to be asked. */
    LimitResult.@Nullable Refused permanentRefusal() {
        LimitResult.Refused byOwn = permanentRefusal(caller().limits(), false);
        return byOwn != null ? byOwn : permanentRefusal(policy().globalLimits(), true);
    }

    private LimitResult.@Nullable Refused permanentRefusal(Limits limits, boolean isGlobal) {
        if (limits.isBlocked()) {
            return refusal(isGlobal, Refusal.Kind.BLOCKED);
        }
        long cost = request.costFor(caller());
        // Only the bucket knows whether a caller has a grant.
        if (limits.fitsRates(cost, request.maxWaitNanos()) && !(isGlobal && limits.exceedsQuota(cost))) {
            return null;
        }
        return !isGlobal && isPlanUnknown()
                ? refusal(false, Refusal.Kind.STORE)
                : refusal(isGlobal, limits.exceedsQuota(cost) ? Refusal.Kind.QUOTA : Refusal.Kind.RATE);
    }

    /** A refusal that no bucket has decided. */
    LimitResult.Refused refusal(boolean isGlobal, Refusal.Kind kind) {
        return new LimitResult.Refused(request, caller(), isGlobal, kind, 0, null);
    }

    LimitResult.Refused refusal(boolean isGlobal, Op.Take take, Decision.Refused decision, long nowNanos) {
        Refusal.Kind kind = decision.kind(take, nowNanos);
        // A state that an earlier release has stored does not say which of the two it has.
        if (kind == Refusal.Kind.LOCKOUT && (isGlobal || !policy().hasLockout())) {
            kind = Refusal.Kind.PAUSE;
        }
        if (!isGlobal && isPlanUnknown()) {
            // Only a pause or a lockout holds under every plan.
            long paused = decision.state().pausedNanos(nowNanos);
            return new LimitResult.Refused(
                    request, caller(), false, paused > 0 ? kind : Refusal.Kind.STORE, paused, null);
        }
        if (kind == Refusal.Kind.QUOTA && !isGlobal && caller().limits().exceedsQuota(take.cost())) {
            return refusal(false, kind);
        }
        return new LimitResult.Refused(
                request, caller(), isGlobal, kind, Math.max(1, decision.retryAfterNanos()), isGlobal ? null : decision);
    }
}
