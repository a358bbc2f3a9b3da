package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.Uncounted;
import dev.ratelimit.runtime.time.Clock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides calls while the store has failed, as {@code on-store-failure} says. With {@code local}, this node admits its part of each limit
 * from a {@link FallbackBucket}, and tells the store what it spent when the store is back. The caller holds the bucket's monitor.
 */
record Fallback(Backend backend, Topology topology, NodeBuckets buckets, Clock clock) {

    private static final long LONGEST_RETRY_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Null if the call is to be rejected. A call that is admitted counts as in progress, in any mode. */
    @Nullable
    Decision decide(NodeBucket here, BucketRef bucket, Op.Take take, long nowNanos) {
        if (bucket.onFailure() == OnStoreFailure.LOCAL
                && here.fallback == null
                && bucket.limits().hasQuota()
                && !buckets.hasRoomForQuota()) {
            return null;
        }
        // Reports of calls in progress must be in order, so their time is read under the monitor.
        long now = take.holds().isNone() ? nowNanos : clock.nanos();
        Decision decision =
                switch (bucket.onFailure()) {
                    case LOCAL ->
                        partOf(here, bucket)
                                .take(
                                        bucket,
                                        topology.nodes().dividing(),
                                        take,
                                        OpenCalls.Report.alone(
                                                now, take.holds().isNone() ? InProgress.NONE : here.held()));
                    case ALLOW -> Uncounted.grant(take.cost(), take.holds());
                    case REJECT -> null;
                };
        if (decision instanceof Decision.Granted granted && !granted.held().isNone()) {
            here.calls(bucket).changedHere(granted.held(), InProgress.NONE, now);
        }
        return withShortWait(decision, here, bucket, take);
    }

    /** This node's part of a monthly quota would ask for weeks, but the store may be back at any moment. */
    private @Nullable Decision withShortWait(
            @Nullable Decision decision, NodeBucket here, BucketRef bucket, Op.Take take) {
        if (!(decision instanceof Decision.Refused refused) || refused.retryAfterNanos() <= LONGEST_RETRY_NANOS) {
            return decision;
        }
        BucketState whole = partOf(here, bucket).addedTo(mostUsedKnown(here, bucket.limits()));
        long underWhole = new Bucket(whole, bucket.limits(), clock.nanos()).nanosUntilFits(take);
        return new Decision.Refused(refused.limits(), refused.state(), Math.max(LONGEST_RETRY_NANOS, underWhole));
    }

    /** Null unless an outage has only just ended, and the call is beyond this node's part. */
    @Nullable
    Decision capAfterOutage(NodeBucket here, BucketRef bucket, Op.Take take, long nowNanos) {
        FallbackBucket part = here.fallback;
        return part == null ? null : withShortWait(part.capAfterOutage(take, nowNanos), here, bucket, take);
    }

    /** Tries the lockout on this node's part, and returns that; null if the bucket has none. */
    @Nullable
    BucketState lock(NodeBucket here, BucketRef bucket, Op.Lock lock) {
        return bucket.onFailure() != OnStoreFailure.LOCAL
                ? null
                : partOf(here, bucket).lock(lock, OpenCalls.Report.alone(clock.nanos(), here.held()));
    }

    private FallbackBucket partOf(NodeBucket here, BucketRef bucket) {
        FallbackBucket part = here.fallback;
        if (part == null) {
            part = new FallbackBucket(
                    here, bucket, topology.nodes().dividing(), mostUsedKnown(here, bucket.limits()), clock);
            here.fallback = part;
        }
        return part;
    }

    /** This node gets its part of what is left. So each use of its local share counts as if every node had made it. */
    private @Nullable BucketState mostUsedKnown(NodeBucket here, Limits limits) {
        BucketState copy = backend.localCopy(here.key);
        if (here.share != null) {
            int nodes = topology.nodes().dividing();
            List<Op.Use> uses = here.share.uses().stream()
                    .map(use -> new Op.Use(use.atNanos(), use.tokens() * nodes))
                    .toList();
            copy = new Op.Recall(0, uses).replay(copy, limits);
        }
        KnownBucket known = here.known;
        BucketState seen = known == null ? null : known.lastSeen();
        return seen == null ? copy : copy == null ? seen : seen.merge(copy);
    }
}
