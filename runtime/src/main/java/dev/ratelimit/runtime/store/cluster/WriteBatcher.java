package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.cache.PendingWrite;
import dev.ratelimit.runtime.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends the writes for one primary owner together. Most of a write's cost is its messages, which a batch shares.
 *
 * <p>A write to an idle owner is sent at once, on the calling thread. Those that arrive while it is under way are sent
 * together after its answer, or when it has taken so long that one of its backups may be frozen. If answers take longer
 * than the fastest recent one, the nodes are short of processor time, and the next batch waits that much longer to fill.
 *
 * <p>Each owner's queue has a monitor that guards its fields; sending and answering happen outside it. An idle queue may be
 * dropped just as a write finds it. That write is still sent, beside those of a new queue.
 */
final class WriteBatcher {
    private static final int MAX_WRITES = 256;
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long LONGEST_FILL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** The fastest round trip counts for one to two of these, so that a lucky one is forgotten. */
    private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** Runs a task on another thread. */
    interface Scheduler {
        void after(long nanos, Runnable task);
    }

    private final Map<Object, OwnerQueue> queues = new ConcurrentHashMap<>();
    private final Function<List<PendingWrite>, CompletableFuture<Long>> sender;
    private final Clock clock;
    private final Scheduler scheduler;

    /** @param sender answers each write of a batch, and then completes with the nanoseconds that the answer took */
    WriteBatcher(Function<List<PendingWrite>, CompletableFuture<Long>> sender, Clock clock, Scheduler scheduler) {
        this.sender = sender;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    CompletableFuture<@Nullable BucketState> apply(Object primary, BucketKey key, Write write) {
        PendingWrite pending = new PendingWrite(key, write);
        queues.computeIfAbsent(primary, OwnerQueue::new).add(pending);
        return pending;
    }

    private final class OwnerQueue {
        private final Object primary;
        private final ArrayDeque<PendingWrite> waiting = new ArrayDeque<>();
        private boolean busy;
        private long fastestNanos = Long.MAX_VALUE;
        private long fastestOfLastWindowNanos = Long.MAX_VALUE;
        private long windowStartNanos = clock.nanos();

        /** A moving average of how much longer than the fastest a batch takes. */
        private long delayNanos;

        private long sent;
        private long sentAtLastCheck;

        OwnerQueue(Object primary) {
            this.primary = primary;
            scheduler.after(PATIENCE_NANOS, this::checkProgress);
        }

        void add(PendingWrite write) {
            synchronized (this) {
                waiting.add(write);
                if (busy) {
                    return;
                }
                busy = true;
            }
            sendNext();
        }

        /** Stops waiting for a batch that was under way at the last check too. An idle queue is dropped. */
        private void checkProgress() {
            boolean stalled;
            synchronized (this) {
                stalled = sent == sentAtLastCheck;
                sentAtLastCheck = sent;
                if (stalled && !busy) {
                    queues.remove(primary, this);
                    return;
                }
            }
            scheduler.after(PATIENCE_NANOS, this::checkProgress);
            if (stalled) {
                sendNext();
            }
        }

        private void sendNext() {
            Set<BucketKey> keys = new HashSet<>();
            List<PendingWrite> batch = new ArrayList<>();
            long number;
            synchronized (this) {
                // A second write to one bucket goes in the next batch.
                while (!waiting.isEmpty() && batch.size() < MAX_WRITES && keys.add(waiting.element().key)) {
                    batch.add(waiting.remove());
                }
                busy = !batch.isEmpty();
                number = ++sent;
            }
            if (batch.isEmpty()) {
                return;
            }

            sender.apply(batch).thenAccept(tookNanos -> answered(number, batch.size(), tookNanos));
        }

        private void answered(long number, int size, long tookNanos) {
            long nowNanos = clock.nanos();

            long fillNanos;
            synchronized (this) {
                if (number != sent) {
                    return;
                }
                if (nowNanos - windowStartNanos > WINDOW_NANOS) {
                    windowStartNanos = nowNanos;
                    fastestOfLastWindowNanos = fastestNanos;
                    fastestNanos = tookNanos;
                }
                fastestNanos = Math.min(fastestNanos, tookNanos);
                delayNanos += (tookNanos - Math.min(fastestNanos, fastestOfLastWindowNanos) - delayNanos) / 8;
                fillNanos = waiting.size() >= MAX_WRITES ? 0 : Math.min(LONGEST_FILL_NANOS, delayNanos);
                // After a batch that was shared, more writes are likely to be near.
                busy = !waiting.isEmpty() || size > 1;
                if (!busy) {
                    return;
                }
            }
            scheduler.after(fillNanos, this::sendNext);
        }
    }
}
