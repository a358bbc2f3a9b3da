package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Causes;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.time.Clock;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the store has failed, and for which buckets. A write that fails, takes {@code store.timeout} or needs a silent node starts an
 * outage for its bucket's owners, or for that bucket alone if the fault is the bucket's. Calls that
 * an outage affects do not wait, except that calls on {@linkplain Timeouts#exact exact} limits sit out a pause. A probe goes out now and then, and the first that is answered in time ends it.
 *
 * <p>It takes no lock. A failure that races with a probe's answer may be dropped; the next write then reports it again.
 */
final class OutageDetector {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit.store");
    private static final long PROBE_EVERY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A write that has taken less is no reason to ask whether its owners are alive. */
    private static final long USUAL_ANSWER_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** Failures closer together than this are one outage in the log. */
    private static final long CALM_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** Each has its own probe. When more buckets than this fail, their owners are taken to have failed. */
    private static final int MAX_FAILED_BUCKETS = 1000;

    private static final class Outage {
        final BucketKey key;
        final Limits limits;

        /** Until then, the owners may only be pausing. */
        final long pauseEndsNanos;

        volatile long nextProbeNanos;

        Outage(BucketKey key, Limits limits, long pauseEndsNanos) {
            this.pauseEndsNanos = pauseEndsNanos;
            this.key = key;
            this.limits = limits;
        }
    }

    /** By what has failed: the owners, or the key of a single bucket. */
    private final Map<Object, Outage> outages = new ConcurrentHashMap<>();

    private final AtomicBoolean reported = new AtomicBoolean();
    private final LongAdder failures = new LongAdder();
    private final Topology topology;
    private final BucketWriter.Sender store;
    private final Clock clock;
    private final Timeouts timeouts;
    private volatile long lastTroubleNanos;

    OutageDetector(Topology topology, BucketWriter.Sender store, Clock clock, Timeouts timeouts) {
        this.topology = topology;
        this.store = store;
        this.clock = clock;
        this.timeouts = timeouts;
    }

    /** Why a write that is still unanswered counts as failed; null if it is only slow. */
    @Nullable
    Throwable failureOf(BucketKey key, Write write, long nowNanos) {
        if (isOverdue(write, nowNanos)) {
            return new TimeoutException("no answer within store.timeout");
        }
        return nowNanos - write.nowNanos() > USUAL_ANSWER_NANOS
                        && (write.limits().canHaveShares() || !mayWrite(key, write.limits()))
                        && topology.isSilent(key)
                ? new TimeoutException("a node has fallen silent: one of " + topology.ownersOf(key))
                : null;
    }

    private boolean isOverdue(Write write, long nowNanos) {
        return nowNanos - write.nowNanos() >= timeouts.nanosFor(write.limits());
    }

    boolean mayWrite(BucketRef bucket) {
        return mayWrite(bucket.key(), bucket.limits());
    }

    private boolean mayWrite(BucketKey key, Limits limits) {
        return topology.isUsable()
                && (outages.isEmpty()
                        || (letsPass(outages.get(key), limits)
                                && letsPass(outages.get(topology.ownersOf(key)), limits)));
    }

    private boolean letsPass(@Nullable Outage outage, Limits limits) {
        return outage == null || (!limits.canHaveShares() && clock.nanos() < outage.pauseEndsNanos);
    }

    /** Whether more than single buckets have failed. */
    boolean affectOwners() {
        return !topology.isUsable() || !outages.keySet().stream().allMatch(BucketKey.class::isInstance);
    }

    boolean any() {
        return !topology.isUsable() || !outages.isEmpty();
    }

    long failures() {
        return failures.sum();
    }

    void writeFailed(BucketKey key, Write write, Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        failures.increment();
        boolean ofOneBucket = cause instanceof LocalShares.RecallException || topology.isFaultOfOneBucket(cause);
        outages.putIfAbsent(
                ofOneBucket && outages.size() < MAX_FAILED_BUCKETS ? key : topology.ownersOf(key),
                new Outage(
                        key,
                        write.limits(),
                        cause instanceof TimeoutException
                                ? write.nowNanos() + timeouts.exact().toNanos()
                                : 0));
        report(cause.toString());
    }

    /** One thread at a time calls it, often. */
    void probe(long nowNanos) {
        if (!topology.isUsable()) {
            String cause = topology.whyUnusable();
            if (cause != null) {
                report(cause);
            }
        } else if (any()) {
            lastTroubleNanos = nowNanos;
            outages.forEach((failed, outage) -> probe(outage, nowNanos, () -> outages.remove(failed, outage)));
        } else if (nowNanos - lastTroubleNanos > CALM_NANOS && reported.compareAndSet(true, false)) {
            LOG.info("The rate limit store answers again");
        }
    }

    private void probe(Outage outage, long nowNanos, Runnable end) {
        if (nowNanos < outage.nextProbeNanos || topology.isSilent(outage.key)) {
            return;
        }
        outage.nextProbeNanos = nowNanos + Math.max(timeouts.fast().toNanos(), PROBE_EVERY_NANOS);
        Write write = Write.probe(outage.limits, nowNanos);
        store.apply(outage.key, write).whenComplete((met, failure) -> {
            if (failure == null && !isOverdue(write, clock.nanos())) {
                end.run();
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
