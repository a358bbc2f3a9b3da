package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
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

    public record Count(CalendarQuota.Unit unit, long endsAtNanos, long used) {
        private boolean isOfSamePeriod(Count other) {
            return unit == other.unit && Math.abs(endsAtNanos - other.endsAtNanos) < DRIFT_NANOS;
        }

        private Count withUsed(long tokens) {
            return new Count(unit, endsAtNanos, Math.max(0, Math.min(Limit.FOREVER, tokens)));
        }
    }

    /** The count of the period that this time is in. */
    Count current(CalendarQuota quota, long nowNanos) {
        Count stored = find(quota.unit());
        if (stored != null && nowNanos < stored.endsAtNanos) {
            return stored;
        }
        Count fresh = new Count(quota.unit(), quota.periodEnd(nowNanos), 0);
        return stored != null && stored.isOfSamePeriod(fresh) ? fresh.withUsed(stored.used) : fresh;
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

    /** For each unit, the count of the later period, or else the larger. */
    QuotaCounts mostUsed(QuotaCounts other) {
        QuotaCounts merged = this;
        for (Count theirs : other.counts) {
            Count ours = find(theirs.unit);
            if (ours == null
                    || (ours.isOfSamePeriod(theirs)
                            ? theirs.used > ours.used
                            : theirs.endsAtNanos > ours.endsAtNanos)) {
                merged = merged.with(theirs);
            }
        }
        return merged;
    }

    QuotaCounts shiftedBy(long nanos) {
        return counts.isEmpty()
                ? this
                : new QuotaCounts(counts.stream()
                        .map(count -> new Count(count.unit, count.endsAtNanos + nanos, count.used))
                        .toList());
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
        if (changed.used > 0) {
            all.add(changed);
            all.sort(Comparator.comparing(Count::unit));
        }
        return new QuotaCounts(List.copyOf(all));
    }
}
