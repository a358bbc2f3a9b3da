package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.store.Answer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call on its way through its buckets, and the future of its outcome. It meets them in series: it takes from one,
 * waits there if that is a queue, and only then meets the next.
 *
 * <p>Only one thread drives it at a time, and each hands over through a future or the waiting room. Cancelling only
 * marks it and leaves the waiting room; whoever drives it next sees the mark and gives the tokens back.
 */
final class Acquisition extends CompletableFuture<Outcome> {

    private final Limiter limiter;
    private final List<Ticket> tickets;
    private final Step[] steps;
    private final int count;
    private int position;
    /** The start of the store's timeout, which covers all the buckets between two waits. */
    private long sinceNanos;

    private volatile WaitingRoom.@Nullable Waiter waiter;

    Acquisition(Limiter limiter, List<Ticket> tickets, Step[] steps, int count, long nowNanos) {
        this.limiter = limiter;
        this.tickets = tickets;
        this.steps = steps;
        this.count = count;
        this.sinceNanos = nowNanos;
    }

    Acquisition start() {
        // The first bucket is asked in any case. If another is known to refuse, the first must not even be created.
        for (int i = 1; i < count && !steps[i - 1].bucket.limits().queues(); i++) {
            if (limiter.store().knownRefusal(steps[i].bucket, steps[i].charge(), sinceNanos) != null) {
                Outcome.Refused refusal = longestKnownRefusal(null, sinceNanos);
                if (refusal != null) {
                    complete(refusal);
                    return this;
                }
            }
        }
        advance(sinceNanos);
        return this;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = completeExceptionally(new Cancelled());
        leaveWaitingRoom();
        return cancelled || isCancelled();
    }

    private void advance(long nowNanos) {
        while (position < count && !isDone()) {
            Step step = steps[position];
            CompletableFuture<Answer> answer = limiter.store().take(step.bucket, step.charge(), nowNanos, sinceNanos);
            if (!answer.isDone() || answer.isCompletedExceptionally()) {
                answer.handle((late, failure) -> {
                    long now = limiter.clock().nanos();
                    if (late == null ? goesOnWithoutStore(step) : goesOn(step, late, now, true)) {
                        advance(now);
                    }
                    return null;
                });
                return;
            }
            if (!goesOn(step, answer.join(), nowNanos, false)) {
                return;
            }
        }
        if (!complete(new Outcome.Admitted(tickets))) {
            release();
        }
    }

    /** Acts on a bucket's answer, and says whether the caller is to go on to the next bucket. */
    private boolean goesOn(Step step, Answer answer, long nowNanos, boolean fromAfar) {
        if (answer.decision() instanceof Decision.Granted granted) {
            if (granted.waitNanos() > 0
                    && (position + 1 < count || !step.ticket.claim().policy().shadow())) {
                queue(step, answer, nowNanos);
                return false;
            }
            // A shadow policy's last wait decides nothing more, so it is only reported.
            step.ticket.waited(granted.waitNanos());
            step.granted = answer;
            position++;
            return true;
        }
        Outcome.Refused refusal = step.refusal(Outcome.Cause.EXHAUSTED, answer.retryAfterNanos(), answer);
        if (fromAfar && position + 1 < count) {
            // Retry-After must hold for the buckets not yet met. Their answers are remembered with this refusal.
            CompletableFuture<?>[] asked = Arrays.stream(steps, position + 1, count)
                    .map(later -> limiter.store().lookAhead(later.bucket, later.charge(), nowNanos, sinceNanos))
                    .toArray(CompletableFuture<?>[]::new);
            CompletableFuture.allOf(asked)
                    .thenRun(() -> refuse(requireNonNull(
                            longestKnownRefusal(refusal, limiter.clock().nanos()))));
        } else {
            refuse(count == 1 ? refusal : requireNonNull(longestKnownRefusal(refusal, nowNanos)));
        }
        return false;
    }

    private boolean goesOnWithoutStore(Step step) {
        if (step.ticket.claim().policy().whenStoreFails() == Policy.WhenStoreFails.REJECT) {
            refuse(step.refusal(Outcome.Cause.STORE_FAILED, 0, null));
            return false;
        }
        position++;
        return true;
    }

    /** The first refusal among the buckets not yet passed, with the longest wait of them all. */
    private Outcome.@Nullable Refused longestKnownRefusal(Outcome.@Nullable Refused first, long nowNanos) {
        Outcome.Refused refusal = first;
        for (int i = first == null ? position : position + 1; i < count; i++) {
            Answer known = limiter.store().knownRefusal(steps[i].bucket, steps[i].charge(), nowNanos);
            long wait = known == null ? 0 : known.retryAfterNanos();
            if (refusal == null && known != null) {
                refusal = steps[i].refusal(Outcome.Cause.EXHAUSTED, wait, known);
            } else if (refusal != null && wait > refusal.retryAfterNanos()) {
                refusal = new Outcome.Refused(refusal.claim(), refusal.global(), refusal.cause(), wait, refusal.own());
            }
        }
        return refusal;
    }

    private void queue(Step step, Answer turn, long nowNanos) {
        WaitingRoom.Waiter joined = new WaitingRoom.Waiter(step, given -> {
            long now = limiter.clock().nanos();
            // A clock that has jumped past the turn makes no longer wait.
            step.ticket.waited(Math.max(
                    0, Math.min(now, ((Decision.Granted) turn.decision()).startNanos()) - nowNanos));
            sinceNanos = now;
            if (given == null) {
                refuse(step.refusal(Outcome.Cause.SHUTTING_DOWN, 0, null));
            } else {
                step.granted = given;
                position++;
                advance(now);
            }
        });
        waiter = joined;
        limiter.waitingRoom().join(joined, turn);
        if (isDone()) {
            leaveWaitingRoom();
        }
    }

    private void leaveWaitingRoom() {
        WaitingRoom.Waiter current = waiter;
        if (current != null && limiter.waitingRoom().leave(current)) {
            release();
        }
    }

    /** The refusal waits for the give-back, so that the caller's next call finds its tokens on any node. */
    private void refuse(Outcome.Refused refusal) {
        if (position == 0) {
            complete(refusal);
        } else {
            release().thenRun(() -> complete(refusal));
        }
    }

    private CompletableFuture<?> release() {
        return CompletableFuture.allOf(
                tickets.stream().map(ticket -> ticket.settle(0, sinceNanos)).toArray(CompletableFuture<?>[]::new));
    }

    /** Cancelling is routine, so it takes no stack trace. */
    private static final class Cancelled extends CancellationException {
        private static final long serialVersionUID = 1L;

        @Override
        public synchronized Throwable fillInStackTrace() {
            return this;
        }
    }
}
