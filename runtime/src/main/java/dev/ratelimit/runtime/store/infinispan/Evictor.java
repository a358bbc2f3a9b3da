package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Clock;
import dev.ratelimit.runtime.store.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;

/**
 * Keeps a node's copies within their maximum. It judges a bucket by its state alone, which travels with it. Infinispan's
 * own eviction goes by use counts that stay behind when a bucket moves, so a full node would take a drained bucket that
 * it is handed for a one-off key, and drop it.
 *
 * <p>Keys are digests, so any few segments are a fair sample. They are visited in turn, and each sample loses the eighth
 * that is least worth keeping. A bucket that is written meanwhile is spared. One thread at a time calls {@link #trim}.
 */
final class Evictor {

    /** How often {@link #trim} is to be called. A node exceeds its maximum by the new keys of this time. */
    static final Duration EVERY = Duration.ofMillis(20);

    private static final int LEAST_SAMPLE = 256;
    private static final int ONE_IN = 8;

    /** From the least to the most worth keeping. */
    private enum Worth {
        REFILLED,
        IN_USE,
        REFUSING,
        UNREADABLE
    }

    private record Candidate(BucketKey key, Stored stored, Worth worth, long usedNanos) {}

    private static final Comparator<Candidate> FIRST_TO_GO =
            Comparator.comparing(Candidate::worth).thenComparingLong(Candidate::usedNanos);

    private final Copies copies;
    private final long maximum;
    private final Clock clock;
    private final LongAdder evicted = new LongAdder();
    private int segment;

    Evictor(Copies copies, long maximum, Clock clock) {
        this.copies = copies;
        this.maximum = maximum;
        this.clock = clock;
    }

    void trim() {
        while (copies.count() > maximum && !Thread.currentThread().isInterrupted()) {
            List<Candidate> sample = sample(clock.nanos());
            sample.sort(FIRST_TO_GO);
            for (Candidate candidate : sample.subList(0, (sample.size() + ONE_IN - 1) / ONE_IN)) {
                if (copies.drop(candidate.key(), candidate.stored()) && candidate.worth() != Worth.REFILLED) {
                    evicted.increment();
                }
            }
        }
    }

    /** The buckets dropped before they had refilled. */
    long evicted() {
        return evicted.sum();
    }

    private List<Candidate> sample(long nowNanos) {
        List<Candidate> sample = new ArrayList<>();
        for (int seen = 0; seen < ClusterConfiguration.SEGMENTS && sample.size() < LEAST_SAMPLE; seen++) {
            segment = (segment + 1) % ClusterConfiguration.SEGMENTS;
            copies.forEachIn(segment, (key, stored) -> sample.add(judge(key, stored, nowNanos)));
        }
        return sample;
    }

    private static Candidate judge(BucketKey key, Stored stored, long nowNanos) {
        try {
            BucketState state = stored.state();
            Worth worth = state.isExpired(nowNanos)
                    ? Worth.REFILLED
                    : Codec.decodeRefused(stored.bytes()) ? Worth.REFUSING : Worth.IN_USE;
            return new Candidate(key, stored, worth, state.atNanos());
        } catch (IllegalArgumentException ofANewerRelease) {
            return new Candidate(key, stored, Worth.UNREADABLE, 0);
        }
    }
}
