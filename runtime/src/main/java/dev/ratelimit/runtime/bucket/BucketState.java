package dev.ratelimit.runtime.bucket;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * What is stored for a bucket: the tokens used, and when. It holds no copy of the limits, so new numbers apply at once.
 *
 * @param atNanos the time of the levels, which never goes back
 * @param emptyAtNanos when every level will have leaked away and any pause is over; later, the state equals none
 * @param levels the tokens used under each limit
 * @param history what give-backs and pauses need to know
 */
public record BucketState(long atNanos, long emptyAtNanos, List<Level> levels, History history) {

    public boolean isExpired(long nowNanos) {
        return emptyAtNanos < nowNanos;
    }

    /** The level, at {@link #atNanos}, that the limit at {@code index} carries on from. */
    Level levelFor(Limits limits, int index) {
        long unit = limits.get(index).periodNanos();
        if (levels.size() == limits.size() && levels.get(index).unit() == unit) {
            return levels.get(index);
        }
        // The line has changed. A daily count must go on from the daily level, not from the one per second.
        Comparator<Level> nearestPeriod = Comparator.comparingDouble(
                level -> (double) Math.max(level.unit(), unit) / (double) Math.min(level.unit(), unit));
        return Collections.min(levels, nearestPeriod.thenComparingLong(level -> -level.whole()))
                .in(unit);
    }
}
