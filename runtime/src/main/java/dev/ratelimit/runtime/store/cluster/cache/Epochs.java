package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.bucket.EpochCounts;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.time.Clock;
import org.jspecify.annotations.Nullable;

/**
 * This node's {@linkplain EpochCounts epochs} in one cache. When the members change, a bucket may be lost and start afresh. What is counted
 * from then on must not be taken for earlier calls. Any thread may use it.
 */
final class Epochs {
    private record Epoch(long viewId, int cacheMembers, long number) {}

    private final Peers peers;
    private final Clock clock;
    private volatile @Nullable Epoch latest;

    Epochs(Peers peers, Clock clock) {
        this.peers = peers;
        this.clock = clock;
    }

    /** @param cacheMembers after a split, the cache merges later than the view, and writes then go to other copies */
    long current(int cacheMembers) {
        long viewId = peers.view().id();
        Epoch known = latest;
        if (known == null || known.viewId != viewId || known.cacheMembers != cacheMembers) {
            // Threads that race here begin two epochs, which does no harm.
            known = new Epoch(viewId, cacheMembers, EpochCounts.newEpoch(clock.nanos() + clock.wallOffsetNanos()));
            latest = known;
        }
        return known.number;
    }
}
