package dev.ratelimit.runtime.store.shared;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.fallback.Fallback;
import dev.ratelimit.runtime.store.fallback.OutageDetector;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.OccasionalWarning;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Sends this node's operations to the shared store, with at most one write in flight for each bucket. Operations that
 * arrive meanwhile wait in the bucket's queue, and go together in the next write, unless a remembered refusal or a lease
 * has answered them by then.
 *
 * <p>A bucket has a queue only while it has a write in flight. The queue's monitor guards its fields, and is taken
 * before that of a {@link KnownBucket}. Writes are sent and futures completed outside it, because both run other people's
 * code. A thread that finds a queue just as it closes looks again. An answer may race with its deadline: each {@link
 * PendingOp} takes whichever comes first, and the write after it may then be given up with it.
 */
final class BucketWriter {
    private static final int MAX_OPS_PER_WRITE = 1024;
    private static final int MAX_WAITING_PER_BUCKET = 16 * MAX_OPS_PER_WRITE;
    private static final int MAX_WRITES_IN_FLIGHT = 20_000;

    /**
     * Settlements go first and takes last. A write's report already leaves out every call that ends in it, so a lock or a take
     * ahead of a give-back would count that call as failed. A take ahead of a lock would not hear of the lockout.
     */
    private static final Comparator<PendingOp> ORDER_IN_WRITE =
            Comparator.comparingInt(op -> op.isSettlement() ? 0 : op.op instanceof Op.Take ? 2 : 1);

    private static final class WriteQueue {
        final BucketKey key;
        final ArrayDeque<PendingOp> waiting = new ArrayDeque<>(1);

        @Nullable
        SentWrite inFlight;

        boolean closed;

        WriteQueue(BucketKey key) {
            this.key = key;
        }
    }

    private final Map<BucketKey, WriteQueue> queues = new ConcurrentHashMap<>();
    private final AtomicLong lastStamp = new AtomicLong();
    private final OccasionalWarning listenerFailures = new OccasionalWarning("dev.ratelimit.store");
    private final SharedStore store;
    private final Clock clock;
    private final RandomGenerator random;
    private final KnownBuckets known;
    private final OutageDetector outages;
    private final Fallback fallback;
    private final CallReports reports;
    private volatile LongConsumer roundTrips = nanos -> {};

    BucketWriter(
            SharedStore store,
            Clock clock,
            RandomGenerator random,
            KnownBuckets known,
            OutageDetector outages,
            Fallback fallback,
            CallReports reports) {
        this.store = store;
        this.clock = clock;
        this.random = random;
        this.known = known;
        this.outages = outages;
        this.fallback = fallback;
        this.reports = reports;
    }

    /** Queues operations on one bucket, or gives them up if too many are waiting. */
    void submit(List<PendingOp> ops) {
        BucketKey key = ops.get(0).bucket.key();
        while (key.isGlobal() || queues.size() < MAX_WRITES_IN_FLIGHT) {
            WriteQueue queue = queues.computeIfAbsent(key, WriteQueue::new);
            SentWrite next;
            synchronized (queue) {
                if (queue.closed) {
                    continue;
                }
                if (queue.waiting.size() >= MAX_WAITING_PER_BUCKET) {
                    break;
                }
                queue.waiting.addAll(ops);
                known.forgetWhatMayChange(key, ops);
                next = queue.inFlight == null ? nextWrite(queue) : null;
            }
            send(queue, next);
            return;
        }
        ops.forEach(PendingOp::giveUp);
    }

    boolean isWriting(BucketKey key) {
        return queues.containsKey(key);
    }

    /** Gives up on the operations whose time is over, and on each write that counts as failed. */
    void enforceDeadlines(long nowNanos) {
        for (WriteQueue queue : queues.values()) {
            SentWrite sent;
            List<PendingOp> late = new ArrayList<>(0);
            synchronized (queue) {
                sent = queue.inFlight;
                if (sent == null) {
                    continue;
                }
                sent.ops().stream().filter(op -> op.deadlineNanos <= nowNanos).forEach(late::add);
                queue.waiting.removeIf(op -> op.deadlineNanos <= nowNanos && late.add(op));
            }
            Throwable failure = outages.failureOf(queue.key, sent.write(), nowNanos);
            if (failure != null) {
                failed(queue, sent, failure);
            }
            late.forEach(PendingOp::giveUp);
        }
    }

    /** Gives up on everything, for when the store has closed. That is no outage. */
    void abandonAll() {
        queues.values().forEach(this::giveUp);
    }

    void timeWrites(LongConsumer listener) {
        roundTrips = listener;
    }

    /** Makes a write of the first waiting operations that share their limits and stamp, or closes an empty queue. */
    private @Nullable SentWrite nextWrite(WriteQueue queue) {
        PendingOp first = queue.waiting.peek();
        if (first == null) {
            queue.inFlight = null;
            queue.closed = true;
            queues.remove(queue.key);
            return null;
        }
        long now = clock.nanos();
        Limits limits = first.bucket.limits();
        long earlierStamp = first.stamp;
        long stamp = earlierStamp != PendingOp.NO_STAMP ? earlierStamp : newStamp(now);
        int size = Math.min(queue.waiting.size(), MAX_OPS_PER_WRITE);
        List<PendingOp> pending = new ArrayList<>(size);
        while (pending.size() < size
                && queue.waiting.element().stamp == earlierStamp
                && queue.waiting.element().bucket.limits().equals(limits)) {
            PendingOp op = queue.waiting.remove();
            op.stamp = stamp;
            pending.add(op);
        }
        pending.sort(ORDER_IN_WRITE);
        KnownBucket state = known.get(queue.key);
        List<Op> ops = withLease(pending, state == null ? null : state.leaseWanted(limits, now));
        Write write =
                new Write(limits, now, stamp, !queue.key.isGlobal(), ops, reports.leaving(queue.key, pending, now));
        // A global refusal's hold has to be drawn anew for each token, or one node would keep a short one.
        if (state != null && !queue.key.isGlobal()) {
            state.expect(write);
        }
        queue.inFlight = new SentWrite(write, pending);
        return queue.inFlight;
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

    private void send(WriteQueue queue, @Nullable SentWrite sent) {
        if (sent != null) {
            store.apply(queue.key, sent.write()).whenComplete((met, failure) -> {
                if (failure == null) {
                    reportRoundTrip(sent.write());
                    answered(queue, sent, sent.write().applyTo(met));
                } else {
                    failed(queue, sent, failure);
                }
            });
        }
    }

    private void reportRoundTrip(Write write) {
        try {
            roundTrips.accept(clock.nanos() - write.nowNanos());
        } catch (RuntimeException | Error e) {
            listenerFailures.warn("The store's latency cannot be recorded", e);
        }
    }

    /** An answer to a write that was given up tells nothing current, but its operations still hear of it. */
    private void answered(WriteQueue queue, SentWrite sent, Write.Result result) {
        List<Runnable> decidedMeanwhile = new ArrayList<>(0);
        SentWrite next = null;
        long holdNanos = 0;
        boolean current;
        synchronized (queue) {
            current = isInFlight(queue, sent);
            if (current) {
                reports.answered(sent, result);
                holdNanos = known.update(queue.key, sent, result, queue.waiting);
                fallback.written(queue.key);
                KnownBucket state = queue.waiting.isEmpty() ? null : known.get(queue.key);
                if (state != null) {
                    long now = clock.nanos();
                    queue.waiting.removeIf(op -> {
                        Decision local =
                                op.op instanceof Op.Take take ? state.decide(op.bucket.limits(), take, now) : null;
                        return local != null && decidedMeanwhile.add(() -> op.answer(local));
                    });
                }
                next = nextWrite(queue);
            }
        }
        if (!current) {
            sent.ops().forEach(PendingOp::giveUp);
        }
        // A grant that comes too late for its call holds nothing.
        sent.answer(result, holdNanos, (bucket, held) -> reports.missed(bucket, current ? held : InProgress.NONE));
        decidedMeanwhile.forEach(Runnable::run);
        send(queue, next);
    }

    private void failed(WriteQueue queue, SentWrite sent, Throwable cause) {
        if (isInFlight(queue, sent)) {
            outages.writeFailed(queue.key, sent.write(), cause);
            giveUp(queue);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private static boolean isInFlight(WriteQueue queue, SentWrite sent) {
        synchronized (queue) {
            return queue.inFlight == sent;
        }
    }

    private void giveUp(WriteQueue queue) {
        List<PendingOp> ops = new ArrayList<>();
        synchronized (queue) {
            if (queue.inFlight == null) {
                return;
            }
            ops.addAll(queue.inFlight.ops());
            ops.addAll(queue.waiting);
            queue.waiting.clear();
            nextWrite(queue);
        }
        ops.forEach(PendingOp::giveUp);
    }
}
