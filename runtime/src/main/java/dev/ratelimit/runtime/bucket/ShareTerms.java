package dev.ratelimit.runtime.bucket;

import java.time.Duration;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * What local shares need to know about a bucket's limits.
 *
 * @param refillNanos the longest time in which a burst returns
 * @param slotNanos uses that are closer together than this may be recorded as one
 * @param burst the smallest burst
 */
public record ShareTerms(long refillNanos, long slotNanos, long burst) {
    /** A node remembers each use for two refill times, so slower limits would fill its memory with idle callers. */
    public static final Duration LONGEST_REFILL = Duration.ofMinutes(1);

    public static final long LONGEST_MEMORY_NANOS = 2 * LONGEST_REFILL.toNanos();

    private static final int SLOTS_PER_REFILL = 32;
    private static final int LEAST_TOKENS = 2;

    /** Two nodes, the fewest that gain from shares, each hold a quarter. */
    private static final int FEWEST_PARTS = 4;

    static ShareTerms of(Limits limits) {
        LongSummaryStatistics refills =
                limits.rates().stream().mapToLong(RateLimit::refillNanos).summaryStatistics();
        return new ShareTerms(
                refills.getMax(), Math.max(1, refills.getMin() / SLOTS_PER_REFILL), limits.smallestBurst());
    }

    /** Why these limits can have no local shares, as the end of a sentence; null if they can. */
    public static @Nullable String obstacle(Limits limits) {
        if (!limits.hasBucket()) {
            return "there is no such limit";
        }
        if (!limits.hasOnlyRates()) {
            return limits.hasQuota() ? "the limit has a calendar quota" : "the limit is on concurrent calls";
        }
        if (limits.queues()) {
            return "the limit has a queue";
        }
        ShareTerms terms = of(limits);
        if (terms.refillNanos > LONGEST_REFILL.toNanos()) {
            return "the burst takes over " + LONGEST_REFILL.toSeconds() + " s to return";
        }
        return terms.divides(FEWEST_PARTS) ? null : "the burst is below " + LEAST_TOKENS * FEWEST_PARTS;
    }

    /** Whether each of so many parts is large enough to be of use. */
    public boolean divides(int parts) {
        return burst / parts >= LEAST_TOKENS;
    }

    /** The largest cluster in which these limits have shares. */
    public long mostNodes() {
        return burst / (2 * LEAST_TOKENS);
    }

    /** After this time, a use no longer shows in the bucket's level. */
    public long memoryNanos() {
        return 2 * refillNanos;
    }
}
