package dev.ratelimit.runtime.store.room;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a store's buckets within their maximum. It judges a bucket by its state, which travels with it, and never drops a quota's
 * count. Those take up to half of the room from the other buckets, and the {@link QuotaRoom} bounds them.
 *
 * <p>A sample of all buckets tells where those that are least worth keeping end. One pass then drops the excess, and an eighth
 * more. Lockouts and buckets that are mostly used may fill three quarters of the room, whatever else arrives. Beyond that the oldest
 * of them rank like any other, so that new callers have room too.
 *
 * <p>Any thread may call it, and the monitor lets one at a time work.
 */
public final class Evictor {
    /** How often {@link #trim} is to be called for buckets in memory. */
    public static final Duration EVERY = Duration.ofMillis(20);

    private static final int LEAST_SAMPLE = 2048;

    /** A write that is still on its way carries an earlier time, at which its bucket had not refilled. */
    private static final long LATE_WRITE_NANOS = TimeUnit.SECONDS.toNanos(4);

    /** From the least to the most worth keeping. */
    private enum Standing {
        REFILLED,
        IN_USE,
        MOSTLY_USED,
        PAUSED,
        QUOTA
    }

    private record Rank(Standing standing, long usedNanos, BucketKey key) {
        boolean isGuarded() {
            return standing == Standing.MOSTLY_USED || standing == Standing.PAUSED;
        }

        /** @param lastUnguarded the best of the guarded buckets that are too many */
        Rank within(@Nullable Rank lastUnguarded) {
            return isGuarded() && lastUnguarded != null && FIRST_TO_GO.compare(this, lastUnguarded) <= 0
                    ? new Rank(Standing.IN_USE, usedNanos, key)
                    : this;
        }
    }

    private static final Comparator<Rank> FIRST_TO_GO = Comparator.comparing(Rank::standing)
            .thenComparingLong(Rank::usedNanos)
            .thenComparing(Rank::key);

    private final EvictableBuckets buckets;
    private final long maxKeys;
    private final Clock clock;
    private final QuotaRoom quotas;
    private final LongAdder evicted = new LongAdder();

    /** The maximum, or more if quotas take over half of it. */
    private volatile long allowed;

    public Evictor(EvictableBuckets buckets, long maxKeys, Clock clock) {
        this.buckets = buckets;
        this.maxKeys = maxKeys;
        this.clock = clock;
        this.quotas = new QuotaRoom(maxKeys);
        this.allowed = maxKeys;
    }

    public QuotaRoom quotaRoom() {
        return quotas;
    }

    /** The buckets dropped before they had refilled. */
    public long evicted() {
        return evicted.sum();
    }

    /** For a thread that is about to add a bucket. It waits only if new keys come faster than they are evicted. */
    public void trimIfFarBehind() {
        if (buckets.count() > allowed + maxKeys / 4) {
            trim();
        }
    }

    public synchronized void trim() {
        long count = buckets.count();
        long now = clock.nanos();
        if (count <= allowed && !quotas.needsCount(count, now)) {
            return;
        }
        long oneIn = Math.max(1, count / LEAST_SAMPLE);
        List<Rank> evictable = new ArrayList<>();
        Map<Integer, Long> byGroup = new HashMap<>();
        AtomicLong all = new AtomicLong();
        buckets.dropIf(oneIn, held -> {
            all.addAndGet(oneIn);
            Rank rank = rank(held, now);
            if (rank.standing != Standing.QUOTA) {
                evictable.add(rank);
            } else {
                byGroup.merge(held.state().extras().quotaGroup(), oneIn, Long::sum);
            }
            return false;
        });
        quotas.update(byGroup, count, now);
        long quotaCount = all.get() - evictable.size() * oneIn;
        long room = Math.max(maxKeys - quotaCount, (maxKeys + 1) / 2);
        allowed = quotaCount + room;
        if (count > allowed && !evictable.isEmpty()) {
            evict(evictable, room / oneIn, now);
        }
    }

    /** @param room in entries of the sample */
    private void evict(List<Rank> sample, long room, long nowNanos) {
        long excess = Math.min(sample.size(), sample.size() - room + room / 8);
        if (excess <= 0) {
            return;
        }
        List<Rank> guarded =
                sample.stream().filter(Rank::isGuarded).sorted(FIRST_TO_GO).toList();
        long tooMany = guarded.size() - (room - room / 4);
        Rank lastUnguarded = tooMany > 0 ? guarded.get((int) tooMany - 1) : null;
        Rank last = sample.stream()
                .map(rank -> rank.within(lastUnguarded))
                .sorted(FIRST_TO_GO)
                .toList()
                .get((int) excess - 1);
        buckets.dropIf(1, held -> {
            Rank rank = rank(held, nowNanos).within(lastUnguarded);
            boolean goes = FIRST_TO_GO.compare(rank, last) <= 0;
            if (goes && rank.standing != Standing.REFILLED) {
                evicted.increment();
            }
            return goes;
        });
    }

    private static Rank rank(EvictableBuckets.Held held, long nowNanos) {
        return new Rank(standing(held, nowNanos), held.usedNanos(), held.key());
    }

    private static Standing standing(EvictableBuckets.Held held, long nowNanos) {
        BucketState state = held.state();
        if (state.isExpired(nowNanos - LATE_WRITE_NANOS)) {
            return Standing.REFILLED;
        }
        if (state.holdsQuota(nowNanos)) {
            return Standing.QUOTA;
        }
        if (state.pausedNanos(nowNanos) > 0) {
            return Standing.PAUSED;
        }
        return held.drained() || state.extras().matterAt(nowNanos) ? Standing.MOSTLY_USED : Standing.IN_USE;
    }
}
