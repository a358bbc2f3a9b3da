package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * The parts of a bucket's state that most buckets do not have.
 *
 * @param dropped the levels of limits that the bucket no longer has. They apply again if it gets such a limit back
 * @param lastTakes of each node that has just written. A store may apply a write twice, and a slow limit must count it once
 * @param quotaGroup whose room the quota counts take, {@link #NO_ROOM}, or {@link #NO_GROUP} if that is unknown
 * @param inDebt whether more than a burst is in use, under limits that can have local shares
 * @param pausedNanos the length of all pauses from code so far. A waiting call's turn moves by as much as this grows
 * @param lockoutLabel whose the lockout is, for an operator; empty if unknown
 */
public record Extras(
        LastReset reset,
        LastUnlock unlock,
        List<DroppedLevel> dropped,
        List<LastTake> lastTakes,
        int quotaGroup,
        boolean inDebt,
        long pausedNanos,
        String lockoutLabel) {
    public static final int NO_GROUP = 0;

    /** The count began when there was no room for it. It may be evicted, so it is not known to be true. */
    public static final int NO_ROOM = -1;

    public static final Extras NONE =
            new Extras(LastReset.NONE, LastUnlock.NONE, List.of(), List.of(), NO_GROUP, false, 0, "");

    /** Longer than a store goes on trying a write. */
    private static final long TAKES_KEPT_NANOS = TimeUnit.SECONDS.toNanos(10);

    /**
     * Lets a reset outrank the copies from before it.
     *
     * @param epoch rises with each reset; see {@link EpochCounts}
     * @param keptUntilNanos when any such copy will have expired
     */
    public record LastReset(long epoch, long atNanos, long keptUntilNanos) {
        public static final LastReset NONE = new LastReset(0, 0, 0);

        boolean isAfter(long nanos) {
            return epoch != 0 && nanos < atNanos;
        }
    }

    /** Lets the end of a lockout outrank the rates and the pause of the copies from before it, until those will have run out. */
    public record LastUnlock(long atNanos, long keptUntilNanos) {
        public static final LastUnlock NONE = new LastUnlock(-Limit.FOREVER, -Limit.FOREVER);
    }

    public record DroppedLevel(Level level, long atNanos, long keptUntilNanos) {}

    /** The tokens that the write with that stamp took. */
    public record LastTake(int node, long stamp, long tokens) {}

    /** Whether the bucket was reset or unlocked or has lost a limit, and that still matters. */
    public boolean matterAt(long nowNanos) {
        return keptUntil(nowNanos) > nowNanos;
    }

    /** When they no longer matter; {@code nanos} if that is later. */
    long keptUntil(long nanos) {
        long until = reset.epoch == 0 ? nanos : Math.max(nanos, reset.keptUntilNanos);
        until = Math.max(until, unlock.keptUntilNanos);
        for (int i = 0; i < dropped.size(); i++) {
            until = Math.max(until, dropped.get(i).keptUntilNanos);
        }
        return until;
    }

    Extras withoutPast(long nowNanos) {
        if (reset.epoch == 0 && unlock.equals(LastUnlock.NONE) && dropped.isEmpty()) {
            return this;
        }
        return new Extras(
                reset.keptUntilNanos < nowNanos ? LastReset.NONE : reset,
                unlock.keptUntilNanos < nowNanos ? LastUnlock.NONE : unlock,
                dropped.stream()
                        .filter(level -> level.keptUntilNanos >= nowNanos)
                        .toList(),
                lastTakes,
                quotaGroup,
                inDebt,
                pausedNanos,
                lockoutLabel);
    }

    Extras with(LastReset newReset) {
        return new Extras(newReset, unlock, dropped, lastTakes, quotaGroup, inDebt, pausedNanos, lockoutLabel);
    }

    Extras with(LastUnlock newUnlock) {
        return new Extras(reset, newUnlock, dropped, lastTakes, quotaGroup, inDebt, pausedNanos, lockoutLabel);
    }

    /** Keeps the newest, which come last. */
    Extras withDropped(List<DroppedLevel> levels) {
        List<DroppedLevel> newest = levels.subList(Math.max(0, levels.size() - Limits.MAX), levels.size());
        return newest.equals(dropped)
                ? this
                : new Extras(
                        reset, unlock, List.copyOf(newest), lastTakes, quotaGroup, inDebt, pausedNanos, lockoutLabel);
    }

    Extras withQuotaGroup(int group) {
        return group == quotaGroup
                ? this
                : new Extras(reset, unlock, dropped, lastTakes, group, inDebt, pausedNanos, lockoutLabel);
    }

    Extras withPausedNanos(long nanos) {
        return nanos == pausedNanos
                ? this
                : new Extras(reset, unlock, dropped, lastTakes, quotaGroup, inDebt, nanos, lockoutLabel);
    }

    Extras withLockoutLabel(String label) {
        return label.equals(lockoutLabel)
                ? this
                : new Extras(reset, unlock, dropped, lastTakes, quotaGroup, inDebt, pausedNanos, label);
    }

    Extras withDebt(boolean owes) {
        return owes == inDebt
                ? this
                : new Extras(reset, unlock, dropped, lastTakes, quotaGroup, owes, pausedNanos, lockoutLabel);
    }

    /** What the write with that stamp has taken already; 0 unless it is being repeated. */
    long takenBy(int node, long stamp) {
        for (LastTake take : lastTakes) {
            if (take.node == node && take.stamp == stamp) {
                return take.tokens;
            }
        }
        return 0;
    }

    Extras with(LastTake latest) {
        List<LastTake> takes = new ArrayList<>(lastTakes);
        takes.removeIf(take -> take.node == latest.node || take.stamp < latest.stamp - TAKES_KEPT_NANOS);
        if (latest.tokens > 0) {
            takes.add(latest);
        }
        return new Extras(reset, unlock, dropped, List.copyOf(takes), quotaGroup, inDebt, pausedNanos, lockoutLabel);
    }

    /** No write of the earlier run is repeated in a later one. */
    Extras restored(long shiftNanos) {
        return equals(NONE)
                ? NONE
                : new Extras(
                        reset.epoch == 0
                                ? reset
                                : new LastReset(
                                        reset.epoch, reset.atNanos + shiftNanos, reset.keptUntilNanos + shiftNanos),
                        unlock.equals(LastUnlock.NONE)
                                ? unlock
                                : new LastUnlock(unlock.atNanos + shiftNanos, unlock.keptUntilNanos + shiftNanos),
                        dropped.stream()
                                .map(old -> new DroppedLevel(
                                        old.level, old.atNanos + shiftNanos, old.keptUntilNanos + shiftNanos))
                                .toList(),
                        List.of(),
                        quotaGroup,
                        inDebt,
                        pausedNanos,
                        lockoutLabel);
    }

    /** The later reset and unlock, and of each dropped level the one that lasts longer. */
    Extras merge(Extras other) {
        Map<Long, DroppedLevel> byPeriod = new LinkedHashMap<>();
        Stream.concat(dropped.stream(), other.dropped.stream())
                .forEach(level -> byPeriod.merge(
                        level.level.unit(),
                        level,
                        BinaryOperator.maxBy(Comparator.comparingLong(DroppedLevel::keptUntilNanos))));
        return withDropped(List.copyOf(byPeriod.values()))
                .with(other.reset.epoch > reset.epoch ? other.reset : reset)
                .with(other.unlock.atNanos > unlock.atNanos ? other.unlock : unlock)
                .withQuotaGroup(Math.max(quotaGroup, other.quotaGroup))
                .withDebt(inDebt || other.inDebt)
                .withPausedNanos(Math.max(pausedNanos, other.pausedNanos))
                .withLockoutLabel(lockoutLabel.isEmpty() ? other.lockoutLabel : lockoutLabel);
    }
}
