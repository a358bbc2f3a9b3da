package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a bucket has used of its calendar quotas: at most one count for each unit.
 *
 * <p>A count learns its end from the calendar when it begins, and from then on goes by the buckets' time alone. So no
 * wall clock can end it early. It stays until then even under limits that have no such quota.
 */
public record QuotaCounts(List<Count> counts) {
    public static final QuotaCounts NONE = new QuotaCounts(List.of());

    /** The buckets' time may drift from the wall clock. Ends that are closer than this are the same boundary. */
    private static final long DRIFT_NANOS = TimeUnit.MINUTES.toNanos(10);

    public record Count(CalendarQuota.Unit unit, long endsAtNanos, long used, EpochCounts epochs) {
        public Count(CalendarQuota.Unit unit, long endsAtNanos, long used) {
            this(unit, endsAtNanos, used, EpochCounts.NONE);
        }

        public Count with(EpochCounts newEpochs) {
            return new Count(unit, endsAtNanos, used, newEpochs);
        }

        private Count merge(Count other) {
            Count later = other.endsAtNanos > endsAtNanos ? other : this;
            if (epochs.isEmpty() && other.epochs.isEmpty()) {
                return later.withUsed(Math.max(used, other.used));
            }
            EpochCounts merged = epochs.orUnknown(used).merge(other.epochs.orUnknown(other.used));
            return later.with(merged).withUsed(merged.used());
        }

        private boolean isOfSamePeriod(Count other) {
            return unit == other.unit && Math.abs(endsAtNanos - other.endsAtNanos) < DRIFT_NANOS;
        }

        private Count withUsed(long tokens) {
            return new Count(unit, endsAtNanos, Math.max(0, Math.min(Limit.FOREVER, tokens)), epochs);
        }
    }

    /** The count of the period that this time is in. */
    Count current(CalendarQuota quota, long nowNanos) {
        Count stored = find(quota.unit());
        if (stored != null && nowNanos < stored.endsAtNanos) {
            return stored;
        }
        Count fresh = new Count(quota.unit(), quota.periodEnd(nowNanos), 0);
        return stored != null && stored.isOfSamePeriod(fresh)
                ? fresh.withUsed(stored.used).with(stored.epochs)
                : fresh;
    }

    /** With the tokens used in the current period changed. */
    QuotaCounts with(CalendarQuota quota, long nowNanos, LongUnaryOperator used) {
        Count count = current(quota, nowNanos);
        return with(count.withUsed(used.applyAsLong(count.used)));
    }

    /** The tokens that {@code other} counts in the period that is current here. */
    long usedIn(QuotaCounts other, CalendarQuota quota, long nowNanos) {
        Count theirs = other.find(quota.unit());
        return theirs != null && theirs.isOfSamePeriod(current(quota, nowNanos)) ? theirs.used : 0;
    }

    /** Whether a period in which tokens were used is still running. */
    public boolean areRunning(long nowNanos) {
        return areInUse(nowNanos + DRIFT_NANOS + 1);
    }

    /** The same, or the period has only just ended. */
    boolean areInUse(long nowNanos) {
        for (int i = 0; i < counts.size(); i++) {
            if (counts.get(i).used > 0 && nowNanos <= keptUntil(counts.get(i))) {
                return true;
            }
        }
        return false;
    }

    /** Whether what a node admitted in that outage is counted already. */
    boolean hasOutage(long epoch) {
        return counts.stream().anyMatch(count -> count.epochs.hasOutage(epoch));
    }

    /** @param epoch of the outage; 0 if it is unknown */
    QuotaCounts plusOutage(CalendarQuota quota, long nowNanos, long epoch, long tokens) {
        Count count = current(quota, nowNanos);
        if (epoch != 0) {
            EpochCounts before = count.epochs.isEmpty() ? EpochCounts.upTo(epoch - 1, count.used) : count.epochs;
            count = count.with(before.plusOutage(epoch, tokens));
        }
        return with(count.withUsed(count.used + tokens));
    }

    /** Notes that the changes since {@code before} were made in that epoch. */
    QuotaCounts written(long epoch, QuotaCounts before) {
        return map(count -> {
            Count earlier = before.find(count.unit);
            boolean hadNoEpochs = epoch != 0
                    && count.epochs.isEmpty()
                    && earlier != null
                    && earlier.isOfSamePeriod(count)
                    && earlier.epochs.isEmpty();
            return count.with(
                    (hadNoEpochs ? EpochCounts.upTo(epoch, count.used) : count.epochs).written(epoch, count.used));
        });
    }

    /** The latest epoch in which anything was counted. */
    long lastEpoch() {
        return counts.stream().mapToLong(count -> count.epochs.last()).max().orElse(0);
    }

    QuotaCounts without(Predicate<EpochCounts.Entry> outdated) {
        QuotaCounts left = NONE;
        for (Count count : counts) {
            EpochCounts epochs = count.epochs.orUnknown(count.used).without(outdated);
            left = left.with(count.with(epochs).withUsed(epochs.used()));
        }
        return left;
    }

    /** For each unit, the count of the later period, or else every call that either has counted. */
    QuotaCounts merge(QuotaCounts other) {
        QuotaCounts merged = this;
        for (Count theirs : other.counts) {
            Count ours = find(theirs.unit);
            if (ours != null && ours.isOfSamePeriod(theirs)) {
                merged = merged.with(ours.merge(theirs));
            } else if (ours == null || theirs.endsAtNanos > ours.endsAtNanos) {
                merged = merged.with(theirs);
            }
        }
        return merged;
    }

    /** @param savedEpoch the wall-clock time of the save */
    QuotaCounts restored(long shiftNanos, long savedEpoch) {
        return map(count -> new Count(
                count.unit,
                count.endsAtNanos + shiftNanos,
                count.used,
                count.epochs.isEmpty() ? EpochCounts.upTo(savedEpoch, count.used) : count.epochs));
    }

    private QuotaCounts map(UnaryOperator<Count> change) {
        if (counts.size() <= 1) {
            return counts.isEmpty() ? this : new QuotaCounts(List.of(change.apply(counts.get(0))));
        }
        return new QuotaCounts(counts.stream().map(change).toList());
    }

    QuotaCounts withoutPast(long nowNanos) {
        return counts.isEmpty() || counts.stream().allMatch(count -> nowNanos <= keptUntil(count))
                ? this
                : new QuotaCounts(counts.stream()
                        .filter(count -> nowNanos <= keptUntil(count))
                        .toList());
    }

    /** When the last count no longer matters; {@code nanos} if that is later. */
    long keptUntil(long nanos) {
        long until = nanos;
        for (int i = 0; i < counts.size(); i++) {
            until = Math.max(until, keptUntil(counts.get(i)));
        }
        return until;
    }

    private static long keptUntil(Count count) {
        return count.endsAtNanos + DRIFT_NANOS;
    }

    private @Nullable Count find(CalendarQuota.Unit unit) {
        for (Count count : counts) {
            if (count.unit == unit) {
                return count;
            }
        }
        return null;
    }

    private QuotaCounts with(Count changed) {
        List<Count> all = new ArrayList<>(counts);
        all.removeIf(count -> count.unit == changed.unit);
        // The epochs of a count that is back at zero outrank the copies from before the give-back.
        if (changed.used > 0 || !changed.epochs.isEmpty()) {
            all.add(changed);
            all.sort(Comparator.comparing(Count::unit));
        }
        return new QuotaCounts(List.copyOf(all));
    }
}
