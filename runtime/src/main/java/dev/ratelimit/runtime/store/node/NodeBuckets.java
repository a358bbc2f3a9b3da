package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.OccasionalWarning;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The one map of what this node has for each bucket. A sweep drops the buckets that are {@linkplain NodeBucket.Worth worth} nothing. When
 * the map is full, a new bucket first pushes out the one that is worth the least of a few. Buckets that are needed do not count
 * towards the bound: calls in progress, writes, local shares and the quotas of an outage each have a limit of their own.
 *
 * <p>A bucket is dropped under its own monitor, and marked, so a thread that has just found it looks again. A thread that holds one
 * bucket's monitor must not call this class for another: making room locks other buckets.
 */
final class NodeBuckets {

    /** With more known states than this, those that are mostly spent are kept only briefly. */
    private static final int CROWDED = 10_000;

    private static final int LEAST_SWEPT = 20_000;
    private static final int SAMPLE = 16;

    private final ConcurrentHashMap<BucketKey, NodeBucket> byKey = new ConcurrentHashMap<>();
    private final OccasionalWarning losses = new OccasionalWarning("dev.ratelimit.store");
    private final OccasionalWarning refusals = new OccasionalWarning("dev.ratelimit.store", Logger.Level.ERROR);
    private final long maxBuckets;
    /** As the last whole sweep has counted them. */
    private volatile int needed;

    private volatile int owingQuota;
    /** This object's monitor guards it. */
    private Iterator<NodeBucket> toSample = Collections.emptyIterator();

    // Only the thread that sweeps uses these.
    private Iterator<NodeBucket> toSweep = Collections.emptyIterator();
    private int neededSoFar;
    private int knownSoFar;
    private int owingQuotaSoFar;
    private boolean crowded;

    NodeBuckets(long maxBuckets) {
        this.maxBuckets = maxBuckets;
    }

    @Nullable
    NodeBucket find(BucketKey key) {
        return byKey.get(key);
    }

    NodeBucket get(BucketKey key) {
        NodeBucket found = byKey.get(key);
        if (found != null) {
            return found;
        }
        // The second try catches up after a sample in which every bucket was needed.
        for (int tries = 0; tries < 2 && byKey.size() >= maxBuckets + needed; tries++) {
            if (evictOne() == NodeBucket.Worth.A_REFUSAL) {
                losses.warn(
                        "The rate limit store has failed, and this node has no room for more callers. It forgets what some have spent",
                        null);
            }
        }
        return byKey.computeIfAbsent(key, NodeBucket::new);
    }

    /** Runs the action under the monitor of this bucket or, if it has been dropped, of a new one for its key. */
    <T extends @Nullable Object> T locked(NodeBucket found, Function<NodeBucket, T> action) {
        for (NodeBucket here = found; ; here = get(found.key)) {
            synchronized (here) {
                if (!here.dropped) {
                    return action.apply(here);
                }
            }
        }
    }

    void update(BucketKey key, Consumer<NodeBucket> action) {
        locked(get(key), here -> {
            action.accept(here);
            return here;
        });
    }

    /** Visits each bucket under its monitor. */
    void forEach(Consumer<NodeBucket> action) {
        for (NodeBucket here : byKey.values()) {
            synchronized (here) {
                action.accept(here);
            }
        }
    }

    /** Goes on through at least a tenth of the buckets, and visits each under its monitor. One thread at a time calls it. */
    void sweep(long nowNanos, Consumer<NodeBucket> action) {

        toSweep = toSweep.hasNext() ? toSweep : byKey.values().iterator();
        for (int left = Math.max(LEAST_SWEPT, byKey.size() / 10); left > 0 && toSweep.hasNext(); left--) {
            NodeBucket here = toSweep.next();
            synchronized (here) {
                here.expire(nowNanos, crowded);
                action.accept(here);
                dropIfWorth(NodeBucket.Worth.NOTHING, here);
                neededSoFar += here.worth() == NodeBucket.Worth.NEEDED ? 1 : 0;
                knownSoFar += here.known == null ? 0 : 1;
                owingQuotaSoFar += here.owesQuota() ? 1 : 0;
            }
        }
        if (!toSweep.hasNext()) {
            needed = neededSoFar;
            crowded = knownSoFar > CROWDED;
            owingQuota = owingQuotaSoFar;
            owingQuotaSoFar = 0;
            neededSoFar = 0;
            knownSoFar = 0;
        }
    }

    /** Drops the bucket if it is worth no more than that. The caller holds its monitor. */
    boolean dropIfWorth(NodeBucket.Worth most, NodeBucket here) {
        if (here.dropped || here.worth().compareTo(most) > 0) {
            return false;
        }
        here.dropped = true;
        here.clear();
        return byKey.remove(here.key, here);
    }

    /** Whether this node can count one more caller's quota in an outage. A call that it cannot count must not pass. */
    boolean hasRoomForQuota() {
        if (owingQuota < maxBuckets) {
            return true;
        }
        refusals.warn(
                "The rate limit store has failed, and this node has no room for more callers' quotas. They get a 503. Raise quarkus.rate-limit.store.max-keys",
                null);
        return false;
    }

    int size() {
        return byKey.size();
    }

    /** Returns what was lost. Of those that are worth the same, the one that has been unused for the longest goes. */
    private synchronized NodeBucket.Worth evictOne() {
        NodeBucket least = null;
        NodeBucket.Worth leastWorth = NodeBucket.Worth.NEEDED;
        for (int left = SAMPLE; left > 0; left--) {
            toSample = toSample.hasNext() ? toSample : byKey.values().iterator();
            if (!toSample.hasNext()) {
                break;
            }
            NodeBucket here = toSample.next();
            synchronized (here) {
                int order = here.dropped ? 1 : here.worth().compareTo(leastWorth);
                if (order < 0 || (order == 0 && least != null && here.usedNanos < least.usedNanos)) {
                    least = here;
                    leastWorth = here.worth();
                }
            }
        }
        if (least == null) {
            return NodeBucket.Worth.NOTHING;
        }
        synchronized (least) {
            return dropIfWorth(leastWorth, least) ? leastWorth : NodeBucket.Worth.NOTHING;
        }
    }
}
