package dev.ratelimit.runtime.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The writes of one node to one shared bucket. At most one write is in flight; steps that arrive meanwhile
 * wait, and go together in the next unless a remembered refusal or a lease has answered them by then.
 *
 * <p>The lane's monitor guards its fields. Writes are sent and futures completed outside it, because both run other
 * people's code. A retired lane takes no more steps: its caller looks the key up again.
 */
final class Lane {

    private static final int MAX_BATCH = 1024;
    private static final int MAX_WAITING = 16 * MAX_BATCH;

    /** Threads that only read a lane note its use this seldom, so that they do not fight over the field. */
    private static final long USE_GRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final BucketKey key;
    private final NearStore near;
    private final ArrayDeque<Pending> waiting = new ArrayDeque<>(1);

    private @Nullable Flight flight;
    private final Knowledge known = new Knowledge();
    private volatile long usedNanos;
    private boolean retired;

    Lane(BucketKey key, NearStore near) {
        this.key = key;
        this.near = near;
    }

    /** Null if the lane has retired. */
    @Nullable
    CompletableFuture<Answer> take(BucketRef bucket, Charge charge, long nowNanos, long deadlineNanos) {
        Answer answer;
        Flight renewal = null;
        synchronized (this) {
            if (retired) {
                return null;
            }
            answer = knownRefusal(bucket.limits(), charge, nowNanos);
            if (answer == null) {
                answer = known.demand(bucket.limits(), charge.cost(), nowNanos);
                if (answer != null
                        && flight == null
                        && known.leaseWanted(bucket.limits(), nowNanos) != null
                        && near.mayWrite(key)) {
                    renewal = depart(bucket.limits());
                }
            }
        }
        if (answer == null) {
            return submit(new Pending(bucket, new Op.Take(charge), charge, deadlineNanos), nowNanos);
        }
        send(renewal);
        return completedFuture(answer);
    }

    @Nullable
    Answer knownRefusal(Limits limits, Charge charge, long nowNanos) {
        if (nowNanos - usedNanos > USE_GRAIN_NANOS) {
            usedNanos = nowNanos;
        }
        return known.refusal(limits, charge, nowNanos);
    }

    synchronized boolean leaseCovers(Charge charge, long nowNanos) {
        return known.leaseCovers(charge.cost(), nowNanos);
    }

    synchronized void giveBackToLease(Decision.Granted receipt, long tokens) {
        known.giveBackToLease(receipt, tokens);
    }

    /** Null if the lane has retired. */
    @Nullable
    CompletableFuture<Answer> submit(Pending step, long nowNanos) {
        boolean accepted = nowNanos < step.deadlineNanos && near.mayWrite(key);
        Flight departing = null;
        synchronized (this) {
            if (retired) {
                return null;
            }
            usedNanos = nowNanos;
            accepted &= waiting.size() < MAX_WAITING;
            if (accepted) {
                waiting.add(step);
                if (step.outdatesMemory()) {
                    known.outdate(step.op);
                }
                departing = flight == null ? depart(step.bucket.limits()) : null;
            }
        }
        if (!accepted) {
            giveUp(List.of(step));
        }
        send(departing);
        return step;
    }

    /** Gives up on the steps whose time is over, and on the whole write if it has taken the store's timeout. */
    void enforceDeadlines(long nowNanos, long timeoutNanos) {
        Flight current;
        List<Pending> late = new ArrayList<>();
        synchronized (this) {
            current = flight;
            if (current == null) {
                return;
            }
            current.steps().stream()
                    .filter(step -> step.deadlineNanos <= nowNanos)
                    .forEach(late::add);
            waiting.removeIf(step -> step.deadlineNanos <= nowNanos && late.add(step));
        }
        if (nowNanos - current.write().nowNanos() >= timeoutNanos) {
            failed(current, new TimeoutException("no answer within store.timeout"));
        }
        giveUp(late);
    }

    /** A drained bucket is remembered for longer, so that an outage does not hand its caller a fresh share. */
    synchronized void retireIfIdle(long idleSinceNanos, long drainedIdleSinceNanos) {
        if (flight == null
                && !key.isGlobal()
                && usedNanos < (known.isDrained() ? drainedIdleSinceNanos : idleSinceNanos)) {
            retire();
        }
    }

    synchronized void forget() {
        known.forget();
    }

    /** A lane is hashed while its monitor is held, and an identity hash would inflate the monitor each time. */
    @Override
    public int hashCode() {
        return key.hashCode();
    }

    /** Makes a write of the waiting steps that share these limits. */
    private Flight depart(Limits limits) {
        long now = near.nanos();
        List<Op> ops = new ArrayList<>(Math.min(waiting.size(), MAX_BATCH) + 1);
        Op.Raise owed = near.shares().owed(key, now);
        if (owed != null) {
            ops.add(owed);
        }
        Op.Lease lease = known.leaseWanted(limits, now);
        if (lease != null) {
            ops.add(lease);
        }
        List<Pending> steps = new ArrayList<>(Math.min(waiting.size(), MAX_BATCH));
        while (steps.size() < MAX_BATCH
                && !waiting.isEmpty()
                && waiting.element().bucket.limits().equals(limits)) {
            Pending step = waiting.remove();
            steps.add(step);
            ops.add(step.op);
        }
        Write write = new Write(limits, now, near.stamp(now), !key.isGlobal(), ops);
        // A global refusal's hold has to be drawn anew for each token, or one node would keep a short one.
        if (!key.isGlobal()) {
            known.sending(write);
        }
        flight = new Flight(write, steps, lease == null ? null : known.leasesFor(limits));
        near.flying().add(this);
        return flight;
    }

    private void send(@Nullable Flight sent) {
        if (sent != null) {
            near.send(key, sent.write()).whenComplete((met, failure) -> {
                if (failure == null) {
                    near.answered(sent.write());
                    answered(sent, sent.write().applyTo(met));
                } else {
                    failed(sent, failure);
                }
            });
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void answered(Flight sent, Write.Result result) {
        List<Runnable> alsoAnswered = new ArrayList<>(0);
        Flight next = null;
        long holdNanos;
        synchronized (this) {
            if (flight != sent) {
                return;
            }
            flight = null;
            holdNanos = learn(sent, result);
            if (!waiting.isEmpty()) {
                answerWaiting(alsoAnswered);
            }
            if (!waiting.isEmpty()) {
                next = depart(waiting.element().bucket.limits());
            } else {
                near.flying().remove(this);
                if (!key.isGlobal() && (!known.isWorthKeeping() || near.isCrowded())) {
                    retire();
                }
            }
        }
        List<Answer> answers = sent.answers(result, holdNanos);
        for (int i = 0; i < answers.size(); i++) {
            sent.steps().get(i).complete(answers.get(i));
        }
        alsoAnswered.forEach(Runnable::run);
        send(next);
    }

    /** Notes what the answer tells, and returns how long a refusal in it is held. */
    private long learn(Flight sent, Write.Result result) {
        Write write = sent.write();
        known.saw(sent, result);
        if (!write.ops().isEmpty() && write.ops().get(0) instanceof Op.Raise) {
            near.shares().settled(key);
        }
        Charge refused = sent.refused(result);
        if (refused == null || waiting.stream().anyMatch(Pending::outdatesMemory)) {
            return 0;
        }
        RememberedRefusal refusal = RememberedRefusal.of(key, write, refused, result.state(), near.random());
        known.remember(refusal);
        return refusal.holdNanos();
    }

    private void answerWaiting(List<Runnable> completions) {
        long now = near.nanos();
        waiting.removeIf(step -> {
            Answer answer =
                    step.op instanceof Op.Take take ? known.answer(step.bucket.limits(), take.charge(), now) : null;
            return answer != null && completions.add(() -> step.complete(answer));
        });
    }

    @SuppressWarnings("ReferenceEquality")
    private void failed(Flight sent, Throwable cause) {
        List<Pending> steps = new ArrayList<>(sent.steps());
        synchronized (this) {
            if (flight != sent) {
                return;
            }
            near.outages().failed(key, sent.write().limits(), cause);
            flight = null;
            near.flying().remove(this);
            steps.addAll(waiting);
            waiting.clear();
        }
        giveUp(steps);
    }

    private void giveUp(List<Pending> steps) {
        BucketState seen;
        synchronized (this) {
            seen = known.lastSeen();
        }
        for (Pending step : steps) {
            if (step.isDone()) {
                continue;
            }
            if (step.op instanceof Op.Take take && step.bucket.shareOnFailure()) {
                step.complete(near.shares().take(step.bucket, take.charge(), seen, near.nanos()));
            } else {
                step.completeExceptionally(new StoreUnavailableException());
            }
        }
    }

    private void retire() {
        retired = true;
        near.retired(key, this);
    }
}
