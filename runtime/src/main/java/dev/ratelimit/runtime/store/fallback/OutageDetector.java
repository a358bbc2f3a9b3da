package dev.ratelimit.runtime.store.fallback;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.OccasionalWarning;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the store has failed, and for which buckets. A write that fails, takes {@code store.timeout} or needs a silent node starts an
 * outage for its bucket's owners, or for that bucket alone if the store says that the fault is the bucket's. Calls that
 * an outage affects do not wait. A probe goes out now and then, and the first that is answered in time ends it.
 *
 * <p>It takes no lock. A failure that races with a probe's answer may be dropped; the next write then reports it again.
 */
public final class OutageDetector {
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
        volatile long nextProbeNanos;

        Outage(BucketKey key, Limits limits) {
            this.key = key;
            this.limits = limits;
        }
    }

    private final Map<Object, Outage> byOwners = new ConcurrentHashMap<>();
    private final Map<Object, Outage> byBucket = new ConcurrentHashMap<>();
    private final AtomicBoolean reported = new AtomicBoolean();
    private final LongAdder failures = new LongAdder();
    private final OccasionalWarning tooEarly = new OccasionalWarning("dev.ratelimit.store");
    private final SharedStore store;
    private final Clock clock;
    private final long timeoutNanos;
    private volatile long lastTroubleNanos;

    public OutageDetector(SharedStore store, Clock clock, Duration timeout) {
        this.store = store;
        this.clock = clock;
        this.timeoutNanos = timeout.toNanos();
    }

    public long timeoutNanos() {
        return timeoutNanos;
    }

    /** Why a write that is still unanswered counts as failed; null if it is only slow. */
    public @Nullable Throwable failureOf(BucketKey key, Write write, long nowNanos) {
        if (isOverdue(write, nowNanos)) {
            return new TimeoutException("no answer within store.timeout");
        }
        return nowNanos - write.nowNanos() > USUAL_ANSWER_NANOS && store.isSilent(key)
                ? new TimeoutException("a node has fallen silent: one of " + store.ownersOf(key))
                : null;
    }

    private boolean isOverdue(Write write, long nowNanos) {
        return nowNanos - write.nowNanos() >= timeoutNanos;
    }

    private boolean mayWrite(BucketKey key) {
        return store.isUsable()
                && !byBucket.containsKey(key)
                && (byOwners.isEmpty() || !byOwners.containsKey(store.ownersOf(key)));
    }

    public boolean mayWrite(BucketRef bucket) {
        return mayWrite(bucket.key()) && (bucket.limits().hasOnlyRates() || allNodesKnowNewKinds());
    }

    /** Whether the store can hold concurrency limits, calendar quotas and lockouts. It warns if not. */
    public boolean allNodesKnowNewKinds() {
        if (store.hasEarlierRelease()) {
            tooEarly.warn(
                    "A rate limit policy has a concurrency limit, a calendar quota or a lockout, but a node of the cluster runs an earlier release that knows none of them. Until every node is upgraded, on-store-failure decides for such limits, and no lockout starts",
                    null);
            return false;
        }
        return true;
    }

    /** Whether more than single buckets have failed. */
    public boolean affectOwners() {
        return !store.isUsable() || !byOwners.isEmpty();
    }

    public boolean any() {
        return affectOwners() || !byBucket.isEmpty();
    }

    public long failures() {
        return failures.sum();
    }

    public void writeFailed(BucketKey key, Write write, Throwable failure) {
        Throwable cause =
                failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
        failures.increment();
        if (store.isFaultOfOneBucket(cause) && byBucket.size() < MAX_FAILED_BUCKETS) {
            byBucket.putIfAbsent(key, new Outage(key, write.limits()));
        } else {
            byOwners.putIfAbsent(store.ownersOf(key), new Outage(key, write.limits()));
        }
        report(cause.toString());
    }

    /** One thread at a time calls it, often. */
    public void probe(long nowNanos) {
        if (!store.isUsable()) {
            String cause = store.whyUnusable();
            if (cause != null) {
                report(cause);
            }
        } else if (any()) {
            lastTroubleNanos = nowNanos;
            List.of(byOwners, byBucket)
                    .forEach(outages -> outages.forEach(
                            (scope, outage) -> probe(outage, nowNanos, () -> outages.remove(scope, outage))));
        } else if (nowNanos - lastTroubleNanos > CALM_NANOS && reported.compareAndSet(true, false)) {
            LOG.info("The rate limit store answers again");
        }
    }

    /** The probe is a pause that is already over: it changes nothing, but must reach every copy. */
    private void probe(Outage outage, long nowNanos, Runnable end) {
        if (nowNanos < outage.nextProbeNanos || store.isSilent(outage.key)) {
            return;
        }
        outage.nextProbeNanos = nowNanos + Math.max(timeoutNanos, PROBE_EVERY_NANOS);
        Write write = new Write(outage.limits, nowNanos, 0, false, List.of(new Op.Pause(0)));
        store.applyAlone(outage.key, write).whenComplete((met, failure) -> {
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
