package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.LockoutLabel;
import dev.ratelimit.runtime.limiter.fair.FairUse;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call's part in one bucket: its tokens, and what it holds while it is in progress. An {@link Acquisition} fills it in.
 * After that any thread may end it, and the monitor sees to it that each thing held is ended once.
 */
final class Charge {
    /** Nobody knows when a call will end, so a refusal suggests this wait. */
    private static final long SLOT_RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    final Ticket ticket;
    final BucketRef bucket;
    private final Limiter limiter;
    private final int reservedPercent;
    private final FairUse.@Nullable RankedCall fair;

    /** Set when the call has its tokens and, in a queue, its turn has come. */
    Decision.@Nullable Granted granted;

    private InProgress held = InProgress.NONE;

    Charge(
            Limiter limiter,
            Ticket ticket,
            BucketKey key,
            Limits limits,
            int reservedPercent,
            FairUse.@Nullable RankedCall fair) {
        this.fair = fair;
        this.limiter = limiter;
        this.ticket = ticket;
        this.bucket = ticket.policy()
                .bucket(key, limits, ticket.caller().isLoggedIn(ticket.request().hints()), limiter.clock);
        this.reservedPercent = reservedPercent;
    }

    /** What the call still has to ask of the bucket. */
    Op.Take take() {
        return granted != null ? Op.Take.SLOT_ALONE : ticket.take(bucket.limits(), reservedPercent);
    }

    boolean needsSlot() {
        return ticket.needsSlot(bucket.limits());
    }

    boolean queuesForSlot() {
        return bucket.limits().slotPlaces() > 0 && needsSlot();
    }

    /** Whether the call has only a slot to wait for, or a pause that will be over in time. */
    boolean waitsForSlotAfter(Decision.Refused refused, long nowNanos) {
        if (!queuesForSlot()) {
            return false;
        }
        long paused = refused.state().history().pausedByCode() ? refused.state().pausedNanos(nowNanos) : 0;
        return paused <= Math.min(ticket.waitLeftNanos(), bucket.limits().longestSlotWaitNanos())
                && refused.isOnlyForSlot(take(), nowNanos + paused);
    }

    boolean mayWaitFor(Decision.Granted turn, long nowNanos) {
        return turn.startNanos() - nowNanos <= ticket.waitLeftNanos()
                && turn.waitNanos() <= bucket.limits().longestQueueWaitNanos();
    }

    /** The refusal that this node knows the bucket to give, unless waiting for other calls may overturn it. */
    Decision.@Nullable Refused knownRefusal(long nowNanos) {
        Op.Take take = take();
        Decision.Refused known = limiter.store.knownRefusal(bucket, take, nowNanos);
        return known == null || known.isOnlyForOpenCalls(take, nowNanos) || waitsForSlotAfter(known, nowNanos)
                ? null
                : known;
    }

    LimitResult.Refused refusal(Decision.Refused decision, long nowNanos) {
        return ticket.refusal(bucket.key().isGlobal(), take(), decision, nowNanos);
    }

    LimitResult.Refused refusal(Refusal.Kind kind, long retryAfterNanos) {
        return new LimitResult.Refused(
                ticket.request(), ticket.caller(), bucket.key().isGlobal(), kind, Math.max(1, retryAfterNanos), null);
    }

    LimitResult.Refused noSlot() {
        return refusal(Refusal.Kind.CONCURRENCY, SLOT_RETRY_NANOS);
    }

    LimitResult.Refused unavailable() {
        return ticket.refusal(bucket.key().isGlobal(), Refusal.Kind.STORE);
    }

    void note(Decision.Granted grant) {
        if (!grant.held().isNone()) {
            synchronized (this) {
                held = held.plus(grant.held());
            }
        }
        if (fair != null && grant.cost() > 0) {
            fair.admitted(grant);
        }
    }

    /** The call's refusal, which may be another bucket's. */
    void note(LimitResult.Refused refusal) {
        if (fair != null
                && refusal.isGlobal()
                && refusal.reason() == Refusal.Reason.EXHAUSTED
                && ticket.isFor(refusal.policy())) {
            fair.refused();
        }
    }

    /** Stops holding the undecided tokens, the slot, or both, and returns what the store must now be told of. */
    synchronized InProgress stopHolding(boolean undecided, boolean slot) {
        InProgress ended = InProgress.of(slot ? held.slots() : 0, undecided ? held.undecided() : 0);
        held = held.minus(ended);
        return ended;
    }

    CompletableFuture<?> settle(long difference, InProgress ended, long sinceNanos) {
        if (granted == null || difference == 0) {
            return end(ended);
        }
        CompletableFuture<?> settled =
                freeing(ended, limiter.store.settle(bucket, granted, difference, ended, sinceNanos));
        if (difference > 0) {
            settled.thenRun(() -> limiter.thresholds.readAndCheck(this));
        }
        return settled;
    }

    /** A fallback keeps one count for rates and quotas, so there both get the tokens back. */
    void refundQuota(long tokens) {
        if (granted == null || !bucket.limits().hasQuota()) {
            return;
        }
        if (granted.issuer() == null) {
            limiter.store.apply(
                    bucket, new Op.QuotaRefund(tokens, granted.state().atNanos()), InProgress.NONE);
        } else {
            settle(-tokens, InProgress.NONE, limiter.clock.nanos());
        }
    }

    CompletableFuture<?> end(InProgress ended) {
        return ended.isNone()
                ? completedFuture(null)
                : freeing(
                        ended, limiter.store.apply(bucket, new Op.Read(), ended).handle((state, storeFailed) -> state));
    }

    private CompletableFuture<?> freeing(InProgress ended, CompletableFuture<?> written) {
        if (ended.slots() > 0 && bucket.limits().slotPlaces() > 0) {
            written.thenRun(() -> limiter.slots.wakeFirst(bucket.key()));
        }
        return written;
    }

    /**
     * Locks the caller out, and answers with the refusal as it then stands. A refusal under a part of the limits, as in an outage, locks
     * only if the whole bucket is empty too.
     */
    CompletableFuture<LimitResult.Refused> lockAfter(LimitResult.Refused refusal) {
        return lock(!requireNonNull(refusal.own()).limits().equals(bucket.limits()), InProgress.NONE)
                .thenApply(locked -> locked == null ? refusal : refusal.after(locked, limiter.clock.nanos()));
    }

    /** Tries to lock the caller out, and answers with the bucket afterwards, or null if that is unknown. */
    CompletableFuture<@Nullable BucketState> lock(boolean onlyIfEmpty, InProgress ended) {
        Policy policy = ticket.policy();
        String label = policy.liveCallers().counted()
                ? LockoutLabel.of(policy.name(), ticket.request().hints(), ticket.caller())
                        .text()
                : "";
        Op.Lock lock = new Op.Lock(limiter.clock.nanos() + policy.lockout().toNanos(), onlyIfEmpty, label);
        return limiter.store.apply(bucket, lock, ended).<@Nullable BucketState>handle((state, storeFailed) -> {
            if (state != null && state.history().pausedUntilNanos() == lock.untilNanos()) {
                limiter.listener.lockedOut(new StartedLockout(ticket.policy(), ticket.caller()));
            }
            return state;
        });
    }
}
