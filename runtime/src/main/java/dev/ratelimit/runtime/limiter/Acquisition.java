package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call on its way through its buckets, and the future of its result. Once its callers are resolved, it meets the
 * buckets in series: it takes from one, waits there if that is a queue, and only then meets the next. If one refuses, it
 * gives back to those before.
 *
 * <p>Only one thread drives it at a time, and each hands over through a future or the {@link WaitQueues}. Cancelling
 * may come from any thread. It only marks the call and leaves the queue; whoever drives it next sees the mark and gives
 * the tokens back. A call that is cancelled just as it is admitted may still be reported as admitted.
 */
final class Acquisition extends CompletableFuture<LimitResult> {
    private final Limiter limiter;
    private final DecisionListener listener;
    private final List<Ticket> tickets;

    /** The policies in this mode decide. The others' tickets are only carried along. */
    private final Mode mode;

    private final Charge[] charges;
    private int count;
    private int position;

    /** The start of the store's timeout, which covers all the buckets between two waits. */
    private long sinceNanos;

    private volatile WaitQueues.@Nullable Turn turn;
    private volatile SlotQueues.@Nullable Place place;
    private Retries.@Nullable Budget retryBudget;

    Acquisition(Limiter limiter, DecisionListener listener, List<Ticket> tickets, Mode mode) {
        this.limiter = limiter;
        this.listener = listener;
        this.tickets = tickets;
        this.mode = mode;
        this.charges = new Charge[2 * tickets.size()];
    }

    static boolean hasValue(CompletableFuture<?> future) {
        return future.isDone() && !future.isCompletedExceptionally();
    }

    Acquisition start() {
        for (int i = 0; i < tickets.size(); i++) {
            Ticket ticket = tickets.get(i);
            if (ticket.policy().mode() == mode && !hasValue(ticket.futureCaller())) {
                ticket.futureCaller().thenRun(this::start).exceptionally(this::fail);
                return this;
            }
        }
        if (isRejectedForItsKey()) {
            return this;
        }
        sinceNanos = limiter.clock.nanos();
        LimitResult.Refused refusal = listCharges();
        // The first bucket is asked in any case. If another is known to refuse, the first must not even be created.
        for (int i = 1;
                refusal == null && i < count && !charges[i - 1].bucket.limits().queues();
                i++) {
            if (charges[i].knownRefusal(sinceNanos) != null) {
                refusal = longestKnownRefusal(null, sinceNanos);
            }
        }
        if (refusal == null) {
            advance(sinceNanos);
        } else {
            refuse(refusal);
        }
        return this;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        leaveQueue();
        return cancelled;
    }

    private boolean decides(Ticket ticket) {
        return ticket.policy().mode() == mode && !ticket.caller().isExempt();
    }

    private boolean isRejectedForItsKey() {
        for (int i = 0; i < tickets.size(); i++) {
            Ticket ticket = tickets.get(i);
            KeySource missing = decides(ticket) && !ticket.caller().isTooUncertain()
                    ? ticket.caller().missing()
                    : null;
            if (missing != null) {
                listener.keyIsMissing(ticket);
                if (mode == Mode.ENFORCE && ticket.policy().rejectsMissingKey()) {
                    fail(new InvalidCallException(
                            ticket.policy().name(), "The call has no value for '" + missing.written() + "'"));
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns a refusal instead, if one needs no bucket. */
    private LimitResult.@Nullable Refused listCharges() {
        for (int i = 0; i < tickets.size(); i++) {
            Ticket ticket = tickets.get(i);
            if (decides(ticket) && ticket.caller().isTooUncertain()) {
                return ticket.refusal(false, Refusal.Kind.STORE);
            }
        }
        for (int i = 0; i < tickets.size(); i++) {
            Ticket ticket = tickets.get(i);
            if (!decides(ticket) || ticket.tokens() == 0) {
                continue;
            }
            LimitResult.Refused permanent = ticket.permanentRefusal();
            if (permanent != null) {
                return permanent;
            }
            Policy policy = ticket.policy();
            ResolvedCaller caller = ticket.caller();
            if (caller.limits().hasBucket()) {
                ticket.perKey = insert(new Charge(limiter, ticket, caller.bucket(), caller.limits(), 0, null));
            }
            if (policy.globalLimits().hasBucket()) {
                ticket.global = insert(limiter.globalCharge(ticket, sinceNanos));
            }
        }
        return null;
    }

    private Charge insert(Charge charge) {
        int at = count++;
        for (; at > 0 && rank(charges[at - 1].bucket) > rank(charge.bucket); at--) {
            charges[at] = charges[at - 1];
        }
        charges[at] = charge;
        return charge;
    }

    /**
     * Callers' buckets come before global ones, so that one caller's excess never touches what all share. Within each,
     * queues come last, so that a call does not wait only to be refused.
     */
    private static int rank(BucketRef bucket) {
        return (bucket.key().isGlobal() ? 2 : 0) + (bucket.limits().queues() ? 1 : 0);
    }

    private void advance(long nowNanos) {
        while (position < count && !isDone()) {
            Charge charge = charges[position];
            if (place == null && charge.queuesForSlot() && limiter.slots.hasWaiters(charge.bucket.key())) {
                waitForSlot(charge, nowNanos);
                return;
            }
            CompletableFuture<Decision> decision =
                    limiter.store.take(charge.bucket, charge.take(), nowNanos, sinceNanos);
            if (!hasValue(decision)) {
                decision.handle((arrived, storeFailed) -> resume(() -> {
                    long now = limiter.clock.nanos();
                    if (arrived == null) {
                        refuse(charge.unavailable());
                    } else if (handleDecision(charge, arrived, now, true)) {
                        advance(now);
                    }
                }));
                return;
            }
            if (!handleDecision(charge, decision.join(), nowNanos, false)) {
                return;
            }
        }
        for (int i = 0; i < tickets.size() && !isDone(); i++) {
            if (decides(tickets.get(i))) {
                listener.admitted(tickets.get(i));
            }
        }
        if (!complete(new LimitResult.Admitted(tickets))) {
            release();
            return;
        }
        for (int i = 0; i < count; i++) {
            limiter.thresholds.check(charges[i], charges[i].granted);
        }
    }

    /** Acts on a bucket's decision, and says whether the caller is to go on to the next bucket. */
    private boolean handleDecision(Charge charge, Decision decision, long nowNanos, boolean waitedForStore) {
        if (decision instanceof Decision.Refused full && charge.waitsForSlotAfter(full, nowNanos)) {
            waitForSlot(charge, nowNanos);
            return false;
        }
        leaveSlotQueue(charge, decision instanceof Decision.Granted);
        if (decision instanceof Decision.Granted granted) {
            charge.note(granted);
            if (granted.waitNanos() > 0 && (position + 1 < count || charge.needsSlot() || mode != Mode.SHADOW)) {
                joinQueue(charge, granted, nowNanos);
                return false;
            }
            // A shadow policy's last wait decides nothing more, so it is only reported.
            charge.ticket.waitedNanos += granted.waitNanos();
            charge.granted = Objects.requireNonNullElse(charge.granted, granted);
            position++;
            return true;
        }
        if (asksAgain(charge, (Decision.Refused) decision, nowNanos)) {
            return false;
        }
        limiter.thresholds.check(charge, decision);
        LimitResult.Refused refusal = charge.refusal((Decision.Refused) decision, nowNanos);
        if (waitedForStore && position + 1 < count) {
            // Retry-After must hold for the buckets not yet met. Their answers are remembered with this refusal.
            CompletableFuture<?>[] asked = Arrays.stream(charges, position + 1, count)
                    .map(later -> limiter.store.lookAhead(later.bucket, later.take(), nowNanos, sinceNanos))
                    .toArray(CompletableFuture<?>[]::new);
            CompletableFuture.allOf(asked)
                    .thenRun(() -> refuse(requireNonNull(longestKnownRefusal(refusal, limiter.clock.nanos()))))
                    .exceptionally(this::fail);
        } else {
            refuse(requireNonNull(longestKnownRefusal(refusal, nowNanos)));
        }
        return false;
    }

    private boolean asksAgain(Charge charge, Decision.Refused refused, long nowNanos) {
        Op.Take take = charge.take();
        if (!refused.isOnlyForOpenCalls(take, nowNanos)) {
            return false;
        }
        retryBudget = retryBudget != null ? retryBudget : new Retries.Budget(nowNanos);
        return retryBudget.allowsRetry(refused, take, nowNanos)
                && limiter.retries.add(
                        charge.bucket.key(),
                        nowNanos,
                        () -> resume(() -> {
                            sinceNanos = limiter.clock.nanos();
                            advance(sinceNanos);
                        }));
    }

    /** The first refusal among the buckets not yet passed, with the longest wait of them all. */
    private LimitResult.@Nullable Refused longestKnownRefusal(LimitResult.@Nullable Refused first, long nowNanos) {
        LimitResult.Refused refusal = first;
        for (int i = first == null ? position : position + 1; i < count; i++) {
            Decision.Refused known = charges[i].knownRefusal(nowNanos);
            if (known != null) {
                LimitResult.Refused next = charges[i].refusal(known, nowNanos);
                refusal = refusal == null ? next : refusal.withRetryAfterAtLeast(next.retryAfterNanos());
            }
        }
        return refusal;
    }

    private void joinQueue(Charge charge, Decision.Granted granted, long nowNanos) {
        WaitQueues.Turn own = limiter.queues.newTurn(charge.bucket, granted);
        turn = own;
        limiter.queues.join(own, given -> {
            if (given == null) {
                resume(() -> refuse(charge.unavailable()));
            } else {
                given.afterPauses()
                        .thenAccept(moved -> resume(() -> takeTurn(
                                charge,
                                given.grant(),
                                moved,
                                Math.min(limiter.clock.nanos(), granted.startNanos()) - nowNanos)));
            }
        });
        if (isDone()) {
            leaveQueue();
        }
    }

    /** @param waitedNanos a clock that has jumped past the turn makes it no longer */
    private void takeTurn(Charge charge, Decision.Granted given, Decision.Granted moved, long waitedNanos) {
        long now = limiter.clock.nanos();
        charge.ticket.waitedNanos += Math.max(0, waitedNanos);
        sinceNanos = now;
        if (moved.startNanos() == given.startNanos()) {
            charge.granted = given;
            position += charge.needsSlot() ? 0 : 1;
            advance(now);
        } else if (charge.mayWaitFor(moved, now)) {
            joinQueue(charge, moved, now);
        } else {
            charge.granted = moved;
            refuse(charge.refusal(Refusal.Kind.PAUSE, moved.startNanos() - now));
        }
    }

    private void waitForSlot(Charge charge, long nowNanos) {
        SlotQueues.Place own = place;
        if (own == null) {
            own = new SlotQueues.Place(
                    charge.bucket,
                    nowNanos,
                    charge.ticket.waitLeftNanos(),
                    why -> resume(() -> {
                        sinceNanos = limiter.clock.nanos();
                        switch (why) {
                            case ASK_AGAIN -> advance(sinceNanos);
                            case TOO_LATE -> refuse(charge.noSlot());
                            case SHUTDOWN -> refuse(charge.unavailable());
                        }
                    }));
            place = own;
        }
        if (!limiter.slots.sleep(own)) {
            refuse(charge.noSlot());
        } else if (isDone()) {
            leaveQueue();
        }
    }

    private void leaveSlotQueue(Charge charge, boolean starts) {
        SlotQueues.Place own = place;
        if (own != null) {
            place = null;
            charge.ticket.waitedNanos += limiter.clock.nanos() - own.sinceNanos;
            limiter.slots.leave(own, starts ? charge.bucket.limits().queueSpacingNanos(charge.ticket.tokens()) : 0);
        }
    }

    private void leaveQueue() {
        WaitQueues.Turn current = turn;
        SlotQueues.Place own = place;
        if (own != null) {
            limiter.slots.wake(own);
        } else if (current != null && limiter.queues.giveUp(current)) {
            release();
        }
    }

    /** The refusal waits for the give-back, so that the caller's next call finds its tokens on any node. */
    private void refuse(LimitResult.Refused refusal) {
        if (position == 0 && tickets.size() == 1 && turn == null && place == null) {
            lockOutAndReport(refusal);
        } else {
            release().thenRun(() -> lockOutAndReport(refusal)).exceptionally(this::fail);
        }
    }

    private void lockOutAndReport(LimitResult.Refused refusal) {
        if (!refusal.startsLockout(limiter.clock)) {
            report(refusal);
            return;
        }
        Ticket refusing = tickets.stream()
                .filter(ticket -> ticket.isFor(refusal.policy()))
                .findFirst()
                .orElseThrow();
        requireNonNull(refusing.perKey)
                .lockAfter(refusal)
                .thenAccept(this::report)
                .exceptionally(this::fail);
    }

    private void report(LimitResult.Refused refusal) {
        if (!isDone()) {
            for (int i = 0; i < count; i++) {
                charges[i].note(refusal);
            }
            listener.refused(refusal);
            complete(refusal);
        }
    }

    /** Goes on after a wait. No caller is on this thread's stack, so what the step throws must end the call. */
    private @Nullable Void resume(Runnable step) {
        try {
            step.run();
            return null;
        } catch (RuntimeException | Error e) {
            return fail(e);
        }
    }

    private @Nullable Void fail(Throwable failure) {
        try {
            release();
        } finally {
            completeExceptionally(failure);
        }
        return null;
    }

    private CompletableFuture<?> release() {
        if (place != null) {
            leaveSlotQueue(charges[position], false);
        }
        List<CompletableFuture<?>> givenBack = new ArrayList<>(tickets.size());
        for (Ticket ticket : tickets) {
            if (ticket.policy().mode() == mode) {
                givenBack.add(ticket.settle(0, true, sinceNanos));
            } else {
                ticket.release();
            }
        }
        return CompletableFuture.allOf(givenBack.toArray(CompletableFuture<?>[]::new));
    }
}
