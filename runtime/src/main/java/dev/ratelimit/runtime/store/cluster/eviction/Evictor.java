package dev.ratelimit.runtime.store.cluster.eviction;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.cache.ClusterConfiguration;
import dev.ratelimit.runtime.store.cluster.cache.LocalCopies;
import dev.ratelimit.runtime.store.cluster.cache.StoredState;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * Keeps a node's copies within their maximum. It judges a bucket by its state alone, which travels with it. Infinispan's
 * own eviction goes by use counts that stay behind when a bucket moves, so a full node would take a drained bucket that
 * it is handed for a one-off key, and drop it.
 *
 * <p>A sample of all copies tells where the eighth that is least worth keeping ends, and one pass drops that eighth. A
 * bucket that is written meanwhile is spared. One thread at a time calls {@link #trim}.
 */
public final class Evictor {

    /** How often {@link #trim} is to be called. */
    public static final Duration EVERY = Duration.ofMillis(20);

    private static final int LEAST_SAMPLE = 2048;
    private static final int ONE_IN = 8;

    /** From the least to the most worth keeping. */
    private enum Worth {
        REFILLED,
        IN_USE,
        DRAINED,
        LASTING,
        UNREADABLE
    }

    private record Rank(Worth worth, long usedNanos, BucketKey key) {}

    private static final Comparator<Rank> FIRST_TO_GO =
            Comparator.comparing(Rank::worth).thenComparingLong(Rank::usedNanos).thenComparing(Rank::key);

    /** A drained or a lasting bucket that was last used before the time given for it ranks like any other. */
    private record Judge(long refilledByNanos, long drainedSinceNanos, long lastingSinceNanos) {

        Rank rank(BucketKey key, StoredState stored) {
            try {
                BucketState state = stored.state();
                if (state.isExpired(refilledByNanos)) {
                    return new Rank(Worth.REFILLED, state.atNanos(), key);
                }
                if (state.atNanos() >= lastingSinceNanos && state.lasts(Math.max(0, refilledByNanos))) {
                    return new Rank(Worth.LASTING, state.atNanos(), key);
                }
                boolean guarded = state.atNanos() >= drainedSinceNanos && Codec.decodeDrained(stored.bytes());
                return new Rank(guarded ? Worth.DRAINED : Worth.IN_USE, state.atNanos(), key);
            } catch (FormatException ofANewerRelease) {
                return new Rank(Worth.UNREADABLE, 0, key);
            }
        }

        List<Rank> ranks(List<Map.Entry<BucketKey, StoredState>> sample) {
            return sample.stream()
                    .map(copy -> rank(copy.getKey(), copy.getValue()))
                    .sorted(FIRST_TO_GO)
                    .toList();
        }
    }

    private final LocalCopies copies;
    private final long maximum;
    private final Clock clock;
    private final LongAdder evicted = new LongAdder();

    public Evictor(LocalCopies copies, long maximum, Clock clock) {
        this.copies = copies;
        this.maximum = maximum;
        this.clock = clock;
    }

    public void trim() {
        while (copies.count() > maximum && !Thread.currentThread().isInterrupted()) {
            List<Map.Entry<BucketKey, StoredState>> sample = copies.oneIn(Math.max(1, copies.count() / LEAST_SAMPLE));
            if (sample.isEmpty()) {
                return;
            }
            Judge judge = judgeOf(sample);
            Rank last = judge.ranks(sample).get((sample.size() - 1) / ONE_IN);
            copies.forEach((key, stored) -> {
                Rank rank = judge.rank(key, stored);
                if (FIRST_TO_GO.compare(rank, last) <= 0
                        && copies.drop(key, stored)
                        && rank.worth() != Worth.REFILLED) {
                    evicted.increment();
                }
            });
        }
    }

    /** The buckets dropped before they had refilled. */
    public long evicted() {
        return evicted.sum();
    }

    /** Guards lasting buckets up to three quarters of the room, and drained ones up to half of the rest, so that others have room too. */
    private Judge judgeOf(List<Map.Entry<BucketKey, StoredState>> sample) {
        // A write that is still on its way carries an earlier time, at which its bucket had not refilled.
        long refilledBy = clock.nanos() - ClusterConfiguration.WRITE_TIMEOUT.toNanos();
        List<Long> lasting = usedTimes(new Judge(refilledBy, Long.MIN_VALUE, Long.MIN_VALUE), sample, Worth.LASTING);
        int forLasting = Math.min(lasting.size(), sample.size() - sample.size() / 4);
        long lastingSince = oldestOfNewest(forLasting, lasting);
        List<Long> drained = usedTimes(new Judge(refilledBy, Long.MIN_VALUE, lastingSince), sample, Worth.DRAINED);
        return new Judge(refilledBy, oldestOfNewest((sample.size() - forLasting + 1) / 2, drained), lastingSince);
    }

    /** Oldest first. */
    private static List<Long> usedTimes(Judge judge, List<Map.Entry<BucketKey, StoredState>> sample, Worth worth) {
        return judge.ranks(sample).stream()
                .filter(rank -> rank.worth() == worth)
                .map(Rank::usedNanos)
                .toList();
    }

    private static long oldestOfNewest(int count, List<Long> times) {
        return times.size() <= count ? Long.MIN_VALUE : times.get(times.size() - Math.max(1, count));
    }
}
