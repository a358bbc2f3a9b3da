package dev.ratelimit.runtime.bucket;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * What is stored for a bucket: the tokens used, and when. It holds no copy of the limits, so new numbers apply at once.
 *
 * @param atNanos the time of the levels, which never goes back
 * @param refilledAtNanos when every level will have leaked away and any pause is over
 * @param levels the tokens used under each rate
 * @param history what give-backs and pauses need to know
 */
public record BucketState(
        long atNanos, long refilledAtNanos, List<Level> levels, History history, QuotaCounts quotas, OpenCalls calls) {
    /** A state of rates alone. */
    public BucketState(long atNanos, long refilledAtNanos, List<Level> levels, History history) {
        this(atNanos, refilledAtNanos, levels, history, QuotaCounts.NONE, OpenCalls.NONE);
    }

    /** After this time, the state equals none. */
    public long emptyAtNanos() {
        return calls.keptUntil(quotas.keptUntil(refilledAtNanos));
    }

    public boolean isExpired(long nowNanos) {
        return emptyAtNanos() < nowNanos;
    }

    /** Whether it has a quota's count, a lockout or a pause. Forgetting those costs more than a burst. */
    public boolean lasts(long nowNanos) {
        return quotas.keptUntil(nowNanos) > nowNanos || pausedNanos(nowNanos) > 0;
    }

    /** How long a pause or a lockout still lasts. */
    public long pausedNanos(long nowNanos) {
        return Math.max(0, history.pausedUntilNanos() - nowNanos);
    }

    /** When at most half of each burst will be in use and any pause is over. From then on, local shares are safe. */
    public long halfEmptyAt(Limits limits) {
        long at = Math.max(atNanos, history.pausedUntilNanos());
        for (int i = 0; i < limits.rateCount(); i++) {
            RateLimit limit = limits.rate(i);
            at = Math.max(at, atNanos + limit.nanosToFall(levelFor(limits, i), limit.burst() / 2));
        }
        return at;
    }

    /**
     * One state for two copies of a bucket that have grown apart. It has the rates of the copy that takes longer to refill, the
     * longer pause, and the more used of each quota. Merging a copy again changes nothing.
     */
    public BucketState mostUsed(BucketState other) {
        BucketState rates = other.refilledAtNanos > refilledAtNanos ? other : this;
        return new BucketState(
                rates.atNanos,
                rates.refilledAtNanos,
                rates.levels,
                rates.history.withLongerPause(history).withLongerPause(other.history),
                quotas.mostUsed(other.quotas),
                calls.withAll(other.calls));
    }

    public BucketState withoutCalls() {
        return calls.reports().isEmpty() ? this : with(OpenCalls.NONE);
    }

    /**
     * This saved state in the time of a later run, where its own time may be negative. No call, receipt or stamp of the earlier
     * run counts there.
     */
    public BucketState restored(long shiftNanos, long nowNanos) {
        long pausedUntil = history.pausedUntilNanos() == 0 ? 0 : Math.max(0, history.pausedUntilNanos() + shiftNanos);
        return new BucketState(
                atNanos + shiftNanos,
                refilledAtNanos + shiftNanos,
                levels,
                History.startingAt(nowNanos).pausedUntil(pausedUntil, history.pausedByCode()),
                quotas.shiftedBy(shiftNanos),
                OpenCalls.NONE);
    }

    public BucketState with(History newHistory) {
        return new BucketState(atNanos, refilledAtNanos, levels, newHistory, quotas, calls);
    }

    BucketState withPauseOf(History other) {
        return new BucketState(
                atNanos,
                Math.max(refilledAtNanos, other.pausedUntilNanos()),
                levels,
                history.withLongerPause(other),
                quotas,
                calls);
    }

    BucketState with(OpenCalls newCalls) {
        return new BucketState(atNanos, refilledAtNanos, levels, history, quotas, newCalls);
    }

    /** The level, at {@link #atNanos}, that the rate at {@code index} carries on from. */
    Level levelFor(Limits limits, int index) {
        long unit = limits.rate(index).periodNanos();
        if (levels.size() == limits.rateCount() && levels.get(index).unit() == unit) {
            return levels.get(index);
        }
        if (levels.isEmpty()) {
            return Level.of(0, unit);
        }
        // The bucket's limits have changed.
        // A daily count must go on from the daily level, not from the one per second.
        Comparator<Level> nearestPeriod = Comparator.comparingDouble(
                level -> (double) Math.max(level.unit(), unit) / (double) Math.min(level.unit(), unit));
        return Collections.min(levels, nearestPeriod.thenComparingLong(level -> -level.whole()))
                .in(unit);
    }
}
