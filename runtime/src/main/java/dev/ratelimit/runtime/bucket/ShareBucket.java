package dev.ratelimit.runtime.bucket;

import java.util.Arrays;
import java.util.List;

/**
 * One node's part of a bucket: the rate and the burst divided by {@code parts}. It keeps, for each limit, the time at which
 * it is full again, and rounds against the caller. It belongs to one thread at a time.
 */
public final class ShareBucket {
    private static final long[] UNUSED = {};

    private long[] fullAtNanos = UNUSED;

    /** Takes the tokens if they are all there. */
    public boolean take(Limits limits, int parts, long cost, long nowNanos) {
        if (fullAtNanos.length != limits.size()) {
            fullAtNanos = Arrays.copyOf(fullAtNanos, limits.size());
        }
        long[] after = new long[fullAtNanos.length];
        for (int i = 0; i < after.length; i++) {
            RateLimit limit = limits.rate(i);
            if (cost > limit.burst()) {
                return false;
            }
            after[i] = fullAfter(limit, i, parts * cost, nowNanos);
            if (after[i] - nowNanos >= limit.refillNanos()) {
                return false;
            }
        }
        System.arraycopy(after, 0, fullAtNanos, 0, after.length);
        return true;
    }

    /**
     * The whole bucket at its fullest, for quota fields. Every other node may have used its whole share. And up to half of the
     * burst was in use when the shares began, which leaks with the half of the rate that they leave.
     */
    public BucketState state(Limits limits, ShareTerms terms, int parts, long sinceNanos, long nowNanos) {
        Level[] levels = new Level[fullAtNanos.length];

        for (int i = 0; i < levels.length; i++) {
            RateLimit limit = limits.rate(i);
            long own = limit.leakedIn(fullAtNanos[i] - nowNanos).whole();
            long ofShares = (own + limit.burst() * (parts / 2 - 1)) / parts + 1;
            long age = nowNanos - sinceNanos;
            long earlier = age >= terms.refillNanos()
                    ? 0
                    : Math.max(0, limit.burst() - limit.leakedIn(age).whole() + 1) / 2;
            // A recall charges each use at the end of its slot.
            long late = limit.leakedIn(terms.slotNanos()).roundedUp();
            levels[i] = Level.of(Math.min(limit.burst(), ofShares + earlier + late), limit.periodNanos());
        }
        return new BucketState(
                nowNanos,
                nowNanos + terms.refillNanos(),
                levels.length == 1 ? List.of(levels[0]) : List.of(levels),
                History.startingAt(nowNanos));
    }

    /** The most that such a part can admit in that time. */
    public static long most(Limits limits, int parts, long nanos) {
        long most = Limit.FOREVER;
        for (RateLimit limit : limits.rates()) {
            most = Math.min(most, (limit.burst() + limit.leakedIn(nanos).whole()) / parts);
        }
        return most;
    }

    private long fullAfter(RateLimit limit, int index, long tokens, long nowNanos) {
        return Math.max(fullAtNanos[index], nowNanos) + limit.nanosToFall(Level.of(tokens, limit.periodNanos()), 0);
    }
}
