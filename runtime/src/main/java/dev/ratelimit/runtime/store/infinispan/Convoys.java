package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends the writes for one primary owner together. Most of a write's cost is its messages, which a convoy shares.
 *
 * <p>A write to an idle owner leaves at once, on the calling thread. Those that arrive while it is under way leave
 * together after its answer, or when it has taken so long that one of its backups may be frozen. If answers take longer
 * than they can, the nodes are short of processor time, and the next convoy waits that much longer to fill up.
 *
 * <p>A route's monitor guards its fields; sending and answering happen outside it.
 */
final class Convoys {
    private static final int MAX_WRITES = 256;
    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
    private static final long LONGEST_FILL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** Applies each write to its bucket, and answers with the states that they met, by position. */
    interface Sender {
        CompletableFuture<List<@Nullable BucketState>> send(Convoy convoy);
    }

    /** Runs a task on another thread. */
    interface Scheduler {
        void after(long nanos, Runnable task);
    }

    private static final class Passenger extends CompletableFuture<@Nullable BucketState> {
        final BucketKey key;
        final Write write;

        Passenger(BucketKey key, Write write) {
            this.key = key;
            this.write = write;
        }
    }

    private final Map<Object, Route> routes = new ConcurrentHashMap<>();
    private final Sender sender;
    private final Clock clock;
    private final Scheduler scheduler;

    Convoys(Sender sender, Clock clock, Scheduler scheduler) {
        this.sender = sender;
        this.clock = clock;
        this.scheduler = scheduler;
    }

    CompletableFuture<@Nullable BucketState> apply(Object primary, BucketKey key, Write write) {
        Passenger passenger = new Passenger(key, write);
        routes.computeIfAbsent(primary, Route::new).add(passenger);
        return passenger;
    }

    private final class Route {
        private final Object primary;
        private final ArrayDeque<Passenger> waiting = new ArrayDeque<>();
        private boolean busy;
        private long fastestNanos = Long.MAX_VALUE;
        /** A moving average of how much longer than the fastest a convoy takes. */
        private long delayNanos;

        private long departures;
        private long departuresAtLastLook;

        Route(Object primary) {
            this.primary = primary;
            scheduler.after(PATIENCE_NANOS, this::overtake);
        }

        void add(Passenger passenger) {
            synchronized (this) {
                waiting.add(passenger);
                if (busy) {
                    return;
                }
                busy = true;
            }
            depart();
        }

        /** Stops waiting for a convoy that was under way at the last look too. An idle route is dropped. */
        private void overtake() {
            boolean stalled;
            synchronized (this) {
                stalled = departures == departuresAtLastLook;
                departuresAtLastLook = departures;
                if (stalled && !busy) {
                    // A write that has found this route already still leaves by it.
                    routes.remove(primary, this);
                    return;
                }
            }
            scheduler.after(PATIENCE_NANOS, this::overtake);
            if (stalled) {
                depart();
            }
        }

        private void depart() {
            Map<BucketKey, Write> writes = new LinkedHashMap<>();
            List<Passenger> aboard = new ArrayList<>();
            long number;
            synchronized (this) {
                // A second write to one bucket takes the next convoy.
                while (!waiting.isEmpty()
                        && aboard.size() < MAX_WRITES
                        && writes.putIfAbsent(waiting.element().key, waiting.element().write) == null) {
                    aboard.add(waiting.remove());
                }
                busy = !aboard.isEmpty();
                number = ++departures;
            }
            if (!aboard.isEmpty()) {
                long sent = clock.nanos();
                sender.send(new Convoy(writes)).whenComplete((met, failure) -> {
                    long took = clock.nanos() - sent;
                    answer(aboard, met, failure);
                    arrived(number, aboard.size(), took);
                });
            }
        }

        private void arrived(long number, int size, long tookNanos) {
            long fillNanos;
            synchronized (this) {
                if (number != departures) {
                    return;
                }
                fastestNanos = Math.min(fastestNanos, tookNanos);
                delayNanos += (tookNanos - fastestNanos - delayNanos) / 8;
                fillNanos = waiting.size() >= MAX_WRITES ? 0 : Math.min(LONGEST_FILL_NANOS, delayNanos);
                // After a convoy that was shared, more writes are likely to be near.
                busy = !waiting.isEmpty() || size > 1;
                if (!busy) {
                    return;
                }
            }
            scheduler.after(fillNanos, this::depart);
        }
    }

    private static void answer(List<Passenger> aboard, List<@Nullable BucketState> met, @Nullable Throwable failure) {
        for (int i = 0; i < aboard.size(); i++) {
            if (failure == null) {
                aboard.get(i).complete(met.get(i));
            } else {
                aboard.get(i).completeExceptionally(failure);
            }
        }
    }
}
