package dev.ratelimit.runtime.bucket;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for a bucket: the tokens used, and when. It holds no copy of the limits, so new numbers apply at once.
 *
 * @param atNanos the time of the levels, which never goes back
 * @param refilledAtNanos when every level will have leaked away and any pause is over
 * @param levels the tokens used under each rate
 * @param history what give-backs and pauses need to know
 */
public record BucketState(
        long atNanos,
        long refilledAtNanos,
        List<Level> levels,
        History history,
        QuotaCounts quotas,
        OpenCalls calls,
        Extras extras) {
    /** Each file has its own shift of time, so the eras of two saves of one bucket differ by a little. */
    private static final long SAME_ERA_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** A state that equals none. */
    public static final BucketState NONE =
            new BucketState(-Limit.FOREVER, -Limit.FOREVER, List.of(), History.startingAt(0));

    public BucketState(
            long atNanos,
            long refilledAtNanos,
            List<Level> levels,
            History history,
            QuotaCounts quotas,
            OpenCalls calls) {
        this(atNanos, refilledAtNanos, levels, history, quotas, calls, Extras.NONE);
    }

    /** A state of rates alone. */
    public BucketState(long atNanos, long refilledAtNanos, List<Level> levels, History history) {
        this(atNanos, refilledAtNanos, levels, history, QuotaCounts.NONE, OpenCalls.NONE);
    }

    /** After this time, the state equals none. */
    public long emptyAtNanos() {
        return extras.keptUntil(calls.keptUntil(quotas.keptUntil(refilledAtNanos)));
    }

    public boolean isExpired(long nowNanos) {
        return emptyAtNanos() < nowNanos;
    }

    /** Whether it has a quota's count that must never be evicted. */
    public boolean holdsQuota(long nowNanos) {
        return quotas.areInUse(nowNanos) && extras.quotaGroup() != Extras.NO_ROOM;
    }

    /** Whether over half of a burst is in use. Only for a state that was written under these limits. */
    public boolean isOverHalfUsed(Limits limits) {
        for (int i = 0; i < levels.size(); i++) {
            if (levels.get(i).roundedUp() > limits.rate(i).burst() / 2) {
                return true;
            }
        }
        return false;
    }

    /** How long a pause or a lockout still lasts. */
    public long pausedNanos(long nowNanos) {
        return Math.max(0, history.pausedUntilNanos() - nowNanos);
    }

    /** When any pause and debt are over; 0 if there was neither. */
    public long pauseAndDebtEndAt() {
        return extras.inDebt() ? refilledAtNanos : history.pausedUntilNanos();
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
     * longer pause, and the calls that either has counted on a quota. What a copy has from before the other's reset or unlock is left out.
     * Merging a copy again changes nothing. The receipts of this copy stay valid, unless it began later and had used less.
     */
    public BucketState merge(BucketState other) {
        BucketState ours = afterResetOf(other).afterUnlockOf(other);
        BucketState theirs = other.afterResetOf(this).afterUnlockOf(this);
        BucketState rates = theirs.refilledAtNanos > ours.refilledAtNanos ? theirs : ours;
        // What is taken over from an older copy is as old as that, so that a reset in a third copy still outranks it.
        boolean takesOlder = theirs.refilledAtNanos > ours.refilledAtNanos
                && theirs.history.era() < ours.history.era() - SAME_ERA_NANOS;
        return new BucketState(
                rates.atNanos,
                rates.refilledAtNanos,
                rates.levels,
                (takesOlder ? ours.history.inEra(theirs.history.era()) : ours.history).withLongerPause(theirs.history),
                ours.quotas.merge(theirs.quotas),
                calls.withAll(other.calls),
                ours.extras.merge(theirs.extras));
    }

    /** A copy that began after the reset, because the real one was away, keeps its rates and its pause. */
    private BucketState afterResetOf(BucketState other) {
        long reset = other.extras.reset().epoch();
        if (reset <= extras.reset().epoch()) {
            return this;
        }
        boolean isOlder = other.extras.reset().isAfter(history.era());
        BucketState kept = isOlder ? other : this;
        QuotaCounts since = quotas.without(
                entry -> (isOlder ? entry.first() : entry.last()) <= reset,
                other.extras.reset().atNanos());
        return new BucketState(
                kept.atNanos, kept.refilledAtNanos, kept.levels, kept.history, since, calls, kept.extras);
    }

    /** A copy from before the unlock keeps only its quotas. */
    private BucketState afterUnlockOf(BucketState other) {
        long unlockedAt = other.extras.unlock().atNanos();
        if (history.era() >= unlockedAt || extras.unlock().atNanos() > unlockedAt - SAME_ERA_NANOS) {
            return this;
        }
        Extras kept = extras.withDropped(List.of()).withDebt(false).withLockoutLabel("");
        return new BucketState(other.atNanos, other.refilledAtNanos, other.levels, other.history, quotas, calls, kept);
    }

    /** This result of a write that was made in that {@linkplain EpochCounts epoch}. */
    BucketState written(long epoch, @Nullable BucketState stored) {
        Extras.LastReset reset = extras.reset();
        if (quotas.counts().isEmpty() && reset.epoch() == 0) {
            return this;
        }
        BucketState before = stored == null ? NONE : stored;
        boolean wasReset = reset.epoch() != 0 && !reset.equals(before.extras.reset());
        return new BucketState(
                atNanos,
                refilledAtNanos,
                levels,
                history,
                quotas.written(epoch, before.quotas),
                calls,
                wasReset
                        ? extras.with(new Extras.LastReset(
                                Math.max(epoch, reset.epoch()), reset.atNanos(), reset.keptUntilNanos()))
                        : extras);
    }

    /**
     * This saved state in the time of a later run, where its own time may be negative. No call or stamp of the earlier run counts there.
     *
     * @param savedWallNanos the wall-clock time of the save
     */
    public BucketState restored(long shiftNanos, long savedWallNanos) {
        long pausedUntil = history.pausedUntilNanos() == 0 ? 0 : Math.max(0, history.pausedUntilNanos() + shiftNanos);
        return new BucketState(
                atNanos + shiftNanos,
                refilledAtNanos + shiftNanos,
                levels,
                History.startingAt(history.era() + shiftNanos).pausedUntil(pausedUntil, history.pausedByCode()),
                quotas.restored(shiftNanos, savedWallNanos),
                OpenCalls.NONE,
                extras.restored(shiftNanos));
    }

    public BucketState with(QuotaCounts newQuotas, Extras newExtras) {
        return new BucketState(atNanos, refilledAtNanos, levels, history, newQuotas, calls, newExtras);
    }

    public BucketState with(History newHistory) {
        return new BucketState(atNanos, refilledAtNanos, levels, newHistory, quotas, calls, extras);
    }

    /** This state of a full bucket, as of an earlier time. */
    BucketState fullSince(long nanos) {
        return new BucketState(nanos, refilledAtNanos, levels, history, quotas, calls, extras);
    }

    BucketState withPauseOf(BucketState other) {
        return new BucketState(
                atNanos,
                Math.max(refilledAtNanos, other.history.pausedUntilNanos()),
                levels,
                history.withLongerPause(other.history),
                quotas,
                calls,
                extras.withPausedNanos(other.extras.pausedNanos()).withLockoutLabel(other.extras.lockoutLabel()));
    }

    BucketState with(OpenCalls newCalls) {
        return new BucketState(atNanos, refilledAtNanos, levels, history, quotas, newCalls, extras);
    }

    /** Whether it has one level for each rate of these limits, and no other. */
    boolean hasLevelsOf(Limits limits) {
        boolean same = levels.size() == limits.rateCount();
        for (int i = 0; same && i < levels.size(); i++) {
            same = levels.get(i).unit() == limits.rate(i).periodNanos();
        }
        return same;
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
