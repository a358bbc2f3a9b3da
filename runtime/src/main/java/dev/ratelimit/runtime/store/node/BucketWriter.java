package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.OccasionalWarning;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Sends this node's operations to the store, with at most one write in flight for each bucket. Operations that arrive meanwhile wait
 * in the bucket's {@link WriteQueue}. They go together in the next write, unless a remembered refusal or a lease has answered them by then.
 *
 * <p>Each step works out what to do under the bucket's monitor, and then sends or answers outside it. An answer may race with its
 * deadline. Each {@link PendingOp} takes whichever comes first.
 */
final class BucketWriter {

    private static final int MAX_WRITES_IN_FLIGHT = 20_000;

    /** The writes in flight, and those that have ended since the last tick. */
    private final Queue<SentWrite> recent = new ConcurrentLinkedQueue<>();

    /** Tells this node's reports from others'. */
    private final long node = UUID.randomUUID().getMostSignificantBits();

    private final AtomicInteger inFlight = new AtomicInteger();
    private final AtomicLong lastStamp = new AtomicLong();
    private final OccasionalWarning warnings = new OccasionalWarning("dev.ratelimit.store");
    private final NodeBuckets buckets;
    private final Sender store;
    private final OutageDetector outages;
    private final UnsentWrites unsent;
    private final Clock clock;
    private final RandomGenerator random;
    private volatile LongConsumer roundTrips = nanos -> {};

    /** As {@link Backend#apply}. */
    interface Sender {
        CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write);
    }

    BucketWriter(
            NodeBuckets buckets,
            Sender store,
            OutageDetector outages,
            UnsentWrites unsent,
            Clock clock,
            RandomGenerator random) {
        this.unsent = unsent;
        this.buckets = buckets;
        this.store = store;
        this.outages = outages;
        this.clock = clock;
        this.random = random;
    }

    /** Queues the operation, or gives it up if the store has failed or too many are waiting. */
    PendingOp submit(NodeBucket found, PendingOp pending) {
        Runnable then = outages.mayWrite(pending.bucket) && clock.nanos() < pending.deadlineNanos
                ? buckets.<Runnable>locked(found, here -> hasRoom(here) ? enqueue(here, pending) : pending::giveUp)
                : pending::giveUp;
        then.run();
        return pending;
    }

    /** Completes when the store has the settlement or lockout, or when it is owed. */
    CompletableFuture<?> oweIfUnanswered(PendingOp pending) {
        return pending.handle((answer, failure) -> {
            if (failure != null
                    && !buckets.locked(
                            buckets.get(pending.bucket.key()),
                            here -> here.writes().oweIfRoom(pending))) {
                warnings.warn(
                        WriteQueue.MAX_OWED
                                + " settlements of one bucket are waiting for the rate limit store. Further ones are dropped",
                        null);
            }
            if (failure != null) {
                unsent.mayExist();
            }
            return pending;
        });
    }

    /** Gives up on the operations whose time is over, and on each write that counts as failed. */
    void enforceDeadlines(long nowNanos) {
        for (Iterator<SentWrite> all = recent.iterator(); all.hasNext(); ) {
            SentWrite sent = all.next();
            if (sent.write().nowNanos() > nowNanos) {
                return;
            }
            if (!sent.isInFlight()) {
                all.remove();
                continue;
            }
            List<PendingOp> late = new ArrayList<>(sent.ops());
            late.removeIf(op -> op.deadlineNanos > nowNanos);
            synchronized (sent.here()) {
                if (sent.isInFlight()) {
                    sent.here().writes().waiting.removeIf(op -> op.deadlineNanos <= nowNanos && late.add(op));
                }
            }
            Throwable failure = outages.failureOf(sent.here().key, sent.write(), nowNanos);
            if (failure != null) {
                failed(sent, failure);
            }
            late.forEach(PendingOp::giveUp);
        }
    }

    /** Gives up on everything, for when the store has closed. That is no outage. */
    void abandonAll() {
        recent.forEach(this::giveUp);
    }

    boolean isIdle() {
        return inFlight.get() == 0;
    }

    void timeWrites(LongConsumer listener) {
        roundTrips = listener;
    }

    private boolean hasRoom(NodeBucket here) {
        return here.inFlight() != null
                ? here.writes().waiting.size() < WriteQueue.MAX_WAITING
                : here.key.isGlobal() || inFlight.get() < MAX_WRITES_IN_FLIGHT;
    }

    /** What is owed to the bucket goes first, and with it what the node has spent in an outage. */
    private Runnable enqueue(NodeBucket here, PendingOp pending) {
        WriteQueue queue = here.writes();
        if (here.fallback != null) {
            here.fallback.oweUnreported();
        }
        for (PendingOp again : queue.retryOwed(pending.deadlineNanos)) {
            oweIfUnanswered(again);
            add(here, again);
        }
        add(here, pending);
        SentWrite next = queue.inFlight == null ? nextWrite(here) : null;
        return () -> send(next);
    }

    private static void add(NodeBucket here, PendingOp pending) {
        here.writes().waiting.add(pending);
        KnownBucket known = here.known;
        if (known != null) {
            known.forgetWhatMayChange(pending);
        }
    }

    /** Puts the first waiting operations in flight. With none, the bucket is no longer being written. */
    private @Nullable SentWrite nextWrite(NodeBucket here) {
        WriteQueue queue = here.writes();
        inFlight.addAndGet((queue.waiting.isEmpty() ? 0 : 1) - (queue.inFlight == null ? 0 : 1));
        if (queue.waiting.isEmpty()) {
            queue.inFlight = null;
            here.writes = queue.owedTo() == null ? null : queue;
            buckets.dropIfWorth(NodeBucket.Worth.NOTHING, here);
            return null;
        }
        long now = clock.nanos();
        List<PendingOp> pending = queue.nextOps();
        Limits limits = pending.get(0).bucket.limits();
        long stamp = pending.get(0).stamp != PendingOp.NO_STAMP ? pending.get(0).stamp : newStamp(now);
        pending.forEach(op -> op.stamp = stamp);
        KnownBucket known = here.known;
        List<Op> ops = withLease(pending, known == null ? null : known.leaseWanted(limits, now));
        Write write = new Write(
                limits,
                now,
                stamp,
                !here.key.isGlobal(),
                ops,
                report(here, pending, Write.lasts(limits, ops), now),
                pending.get(0).bucket.quotaGroup(),
                0);
        // A global refusal's hold has to be drawn anew for each token, or one node would keep a short one.
        if (known != null && !here.key.isGlobal()) {
            known.expect(write);
        }
        here.usedNanos = now;
        queue.inFlight = new SentWrite(here, write, pending);
        recent.add(queue.inFlight);
        return queue.inFlight;
    }

    /** Ends the calls that end with these operations. Null if there are no calls in progress, unless a report is needed anyway. */
    private OpenCalls.@Nullable Report report(NodeBucket here, List<PendingOp> ops, boolean needed, long nowNanos) {
        for (PendingOp pending : ops) {
            if (!pending.ended.isNone()
                    || (pending.op instanceof Op.Take take && !take.holds().isNone())) {
                here.calls(pending.bucket).changedHere(InProgress.NONE, pending.claimEnded(), nowNanos);
            }
        }
        return here.calls == null && !needed ? null : new OpenCalls.Report(node, nowNanos, here.held());
    }

    /** The lease follows the settlements, because it voids earlier receipts. Settlements alone fetch none. */
    private static List<Op> withLease(List<PendingOp> sorted, Op.@Nullable Lease lease) {
        List<Op> ops = new ArrayList<>(sorted.size() + 1);
        sorted.forEach(pending -> ops.add(pending.op));
        if (lease != null) {
            int settlements =
                    (int) sorted.stream().filter(PendingOp::isSettlement).count();
            if (settlements < sorted.size()) {
                ops.add(settlements, lease);
            }
        }
        return ops;
    }

    /** The time, with random low bits to tell nodes apart that write in the same instant. */
    private long newStamp(long nowNanos) {
        return lastStamp.accumulateAndGet(nowNanos + random.nextInt(1024), (last, next) -> Math.max(last + 1, next));
    }

    /** A loop, because a node that owns the bucket answers at once, while other threads keep filling the queue. */
    private void send(@Nullable SentWrite first) {
        for (SentWrite next = first; next != null; ) {
            SentWrite sent = next;
            CompletableFuture<@Nullable SentWrite> following = store.apply(sent.here().key, sent.write())
                    .<@Nullable SentWrite>handle(
                            (met, failure) -> failure == null ? answered(sent, met) : failed(sent, failure))
                    .toCompletableFuture();
            if (!following.isDone() || following.isCompletedExceptionally()) {
                following.thenAccept(this::send);
                return;
            }
            next = following.join();
        }
    }

    /** Returns the next write. An answer to a write that was given up tells nothing current, but its operations still hear of it. */
    private @Nullable SentWrite answered(SentWrite sent, @Nullable BucketState met) {
        long now = clock.nanos();
        reportRoundTrip(now - sent.write().nowNanos());
        Write.Result result = sent.write().applyTo(met);
        NodeBucket here = sent.here();
        List<Runnable> decidedMeanwhile = new ArrayList<>(0);
        SentWrite next = null;
        long holdNanos = 0;
        boolean current;
        synchronized (here) {
            current = sent.isInFlight();
            if (current) {
                holdNanos = noteAnswer(sent, result, now);
                KnownBucket known = here.known;
                here.writes().waiting.removeIf(op -> {
                    Decision local = known != null && op.op instanceof Op.Take take
                            ? known.decide(op.bucket.limits(), take, clock.nanos())
                            : null;
                    return local != null && decidedMeanwhile.add(() -> op.answer(local));
                });
                next = nextWrite(here);
            }
        }
        if (!current) {
            sent.ops().forEach(PendingOp::giveUp);
        }
        // A grant that comes too late for its call holds nothing.
        sent.answer(
                result,
                holdNanos,
                (bucket, held) -> buckets.update(
                        here.key,
                        late -> late.calls(bucket)
                                .changedHere(InProgress.NONE, current ? held : InProgress.NONE, now)));
        decidedMeanwhile.forEach(Runnable::run);
        return next;
    }

    /** Returns for how long a refusal in the answer is held. */
    private long noteAnswer(SentWrite sent, Write.Result result, long nowNanos) {
        NodeBucket here = sent.here();
        OpenCalls.Report own = sent.write().own();
        if (own != null && !here.calls(sent.ops().get(0).bucket).answered(own, SentWrite.begun(result))) {
            here.calls = null;
        }
        // Until the store has answered, the fallback bucket stays, or the next outage would start with a full one.
        FallbackBucket fallback = here.fallback;
        if (fallback != null && fallback.isReported(nowNanos)) {
            here.fallback = null;
        }
        Op.Take refused = sent.refused(result);
        boolean mostlySpent = refused != null || result.drained();
        Collection<PendingOp> waiting = here.writes().waiting;
        if (here.known == null && !mostlySpent && !here.key.isGlobal() && waiting.isEmpty()) {
            return 0;
        }
        RememberedRefusal refusal =
                refused == null ? null : RememberedRefusal.of(here.key, sent.write(), refused, result.state(), random);
        here.known().update(sent.write(), result, mostlySpent, refusal, waiting);
        return refusal == null ? 0 : refusal.holdNanos();
    }

    private void reportRoundTrip(long nanos) {
        try {
            roundTrips.accept(nanos);
        } catch (RuntimeException | Error e) {
            warnings.warn("The store's latency cannot be recorded", e);
        }
    }

    /** No write follows one that has failed. */
    private @Nullable SentWrite failed(SentWrite sent, Throwable cause) {
        if (sent.isInFlight()) {
            outages.writeFailed(sent.here().key, sent.write(), cause);
            giveUp(sent);
        }
        return null;
    }

    private void giveUp(SentWrite sent) {
        List<PendingOp> ops = new ArrayList<>(sent.ops());
        synchronized (sent.here()) {
            if (!sent.isInFlight()) {
                return;
            }
            ops.addAll(sent.here().writes().waiting);
            sent.here().writes().waiting.clear();
            nextWrite(sent.here());
        }
        ops.forEach(PendingOp::giveUp);
    }
}
