package dev.ratelimit.runtime.bucket;

import java.util.concurrent.TimeUnit;

/** How many tokens a node may lease from a bucket, and for how long. {@link Bucket#lease} takes them. */
final class LeaseSize {
    /** A lease never takes the level past this part of the burst. */
    static final int PERCENT_OF_BURST = 2;

    private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private LeaseSize() {}

    /**
     * Half of {@link #PERCENT_OF_BURST} is for the leased tokens. The other half is for the level that {@link Bucket#lease} puts ahead of them, and the time
     * in which that level leaks is the lease's time.
     */
    static Op.Lease largest(Limits limits) {
        long nanos = limits.hasOnlyRates() ? LONGEST_NANOS : 0;
        for (int i = 0; i < limits.rateCount(); i++) {
            nanos = Math.min(nanos, limits.rate(i).refillNanos() / 200 * PERCENT_OF_BURST);
        }
        long tokens = Limit.FOREVER;
        for (int i = 0; i < limits.rateCount(); i++) {
            tokens = Math.min(tokens, limits.rate(i).leakedIn(nanos).whole());
        }
        return new Op.Lease(nanos < SHORTEST_NANOS || tokens < 2 ? 0 : tokens, nanos);
    }
}
