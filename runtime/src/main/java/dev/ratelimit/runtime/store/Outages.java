package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jboss.logging.Logger;

/**
 * The owners that have stopped answering. Calls that need them do not wait; a probe goes out now and then, and the
 * first that is answered in time ends the outage for those owners.
 *
 * <p>A failure that races with a probe's answer may be dropped; the next write then reports it again.
 */
final class Outages {

    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");
    private static final long PROBE_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    /** Failures closer together than this are one outage in the log. */
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final class Outage {
        final BucketKey key;
        final Limits limits;
        volatile long nextProbeNanos;

        Outage(BucketKey key, Limits limits) {
            this.key = key;
            this.limits = limits;
        }
    }

    private final Map<Object, Outage> byOwners = new ConcurrentHashMap<>();
    private final AtomicBoolean reported = new AtomicBoolean();
    private final LongAdder failures = new LongAdder();
    private final SharedStore store;
    private final Clock clock;
    private final long timeoutNanos;
    private volatile long lastTroubleNanos;

    Outages(SharedStore store, Clock clock, long timeoutNanos) {
        this.store = store;
        this.clock = clock;
        this.timeoutNanos = timeoutNanos;
    }

    boolean affect(BucketKey key) {
        return !store.isUsable() || (!byOwners.isEmpty() && byOwners.containsKey(store.ownersOf(key)));
    }

    boolean any() {
        return !store.isUsable() || !byOwners.isEmpty();
    }

    long failures() {
        return failures.sum();
    }

    void failed(BucketKey key, Limits limits, Throwable cause) {
        failures.increment();
        byOwners.putIfAbsent(store.ownersOf(key), new Outage(key, limits));
        report(String.valueOf(cause instanceof CompletionException ? cause.getCause() : cause));
    }

    void tick(long nowNanos) {
        if (!store.isUsable()) {
            report("this node sees fewer than half of the cluster, or cannot use the server");
        } else if (!byOwners.isEmpty()) {
            lastTroubleNanos = nowNanos;
            byOwners.forEach((owners, outage) -> probe(owners, outage, nowNanos));
        } else if (nowNanos - lastTroubleNanos > CALM_NANOS && reported.compareAndSet(true, false)) {
            LOG.info("The rate limit store answers again");
        }
    }

    /** The probe is a pause that is already over: it changes nothing, but must reach every copy. */
    private void probe(Object owners, Outage outage, long nowNanos) {
        if (nowNanos < outage.nextProbeNanos) {
            return;
        }
        outage.nextProbeNanos = nowNanos + Math.max(timeoutNanos, PROBE_EVERY_NANOS);
        Write write = new Write(outage.limits, nowNanos, 0, false, List.of(new Op.Pause(0)));
        store.applyAlone(outage.key, write).whenComplete((met, failure) -> {
            if (failure == null && clock.nanos() - nowNanos < timeoutNanos) {
                byOwners.remove(owners, outage);
            } else {
                outage.nextProbeNanos = Math.min(outage.nextProbeNanos, clock.nanos() + PROBE_EVERY_NANOS);
            }
        });
    }

    private void report(String cause) {
        lastTroubleNanos = clock.nanos();
        if (reported.compareAndSet(false, true)) {
            LOG.warnf(
                    "The rate limit store has failed (%s). Each policy's on-store-failure applies until it answers",
                    cause);
        }
    }
}
