package dev.ratelimit.runtime.bucket;

import dev.ratelimit.runtime.bucket.CalendarQuota.Period;
import java.util.concurrent.TimeUnit;

/**
 * What a bucket has used of a calendar quota in one period. It learns its end from the calendar when it begins, and from then on goes by the
 * buckets' time alone. So no wall clock can end it early.
 */
public record QuotaCount(
        CalendarQuota.Unit unit, long endsAtNanos, long used, EpochCounts epochs, Period period, QuotaMarks marks) {
    /** The buckets' time may drift from the wall clock. Ends that are closer than this are the same boundary. */
    static final long DRIFT_NANOS = TimeUnit.MINUTES.toNanos(10);

    public QuotaCount(CalendarQuota.Unit unit, long endsAtNanos, long used) {
        this(unit, endsAtNanos, used, EpochCounts.NONE, Period.UNKNOWN, QuotaMarks.NONE);
    }

    /** An unused one for the period that this time is in. */
    static QuotaCount startingAround(CalendarQuota quota, long nanos) {
        return new QuotaCount(quota.unit(), 0, 0).in(quota.periodAt(nanos), quota.time());
    }

    public QuotaCount with(EpochCounts newEpochs, Period newPeriod, QuotaMarks newMarks) {
        return new QuotaCount(unit, endsAtNanos, used, newEpochs, newPeriod, newMarks);
    }

    QuotaCount with(EpochCounts newEpochs) {
        return with(newEpochs, period, marks);
    }

    QuotaCount with(QuotaMarks newMarks) {
        return with(epochs, period, newMarks);
    }

    QuotaCount withUsed(long tokens) {
        return new QuotaCount(unit, endsAtNanos, Math.max(0, Math.min(Limit.FOREVER, tokens)), epochs, period, marks);
    }

    QuotaCount endingAt(long nanos) {
        return new QuotaCount(unit, nanos, used, epochs, period, marks);
    }

    QuotaCount in(Period newPeriod, WallTime time) {
        return new QuotaCount(unit, time.nanosAt(newPeriod.end()), used, epochs, newPeriod, marks);
    }

    boolean hasPeriod() {
        return period.end() != 0;
    }

    long startsAtNanos() {
        return endsAtNanos
                - (hasPeriod() ? TimeUnit.SECONDS.toNanos(period.end() - period.start()) : unit.longestNanos());
    }

    /** Whether losing it would change a bill. */
    boolean isInUse() {
        return used > 0 || !marks.grants().isEmpty();
    }

    /** A count is kept through the next period, for the invoice. */
    long keptUntilNanos() {
        return endsAtNanos + DRIFT_NANOS + (isInUse() ? unit.longestNanos() : 0);
    }

    /** A new renewal date moves a period's end, but not its start. So does a node that counts alone, in a time of its own. */
    boolean isOfSamePeriod(QuotaCount other) {
        return unit == other.unit && (endsWith(other) || (hasPeriod() && period.start() == other.period.start()));
    }

    boolean endsWith(QuotaCount other) {
        return Math.abs(endsAtNanos - other.endsAtNanos) < DRIFT_NANOS;
    }

    /** Every call that either copy has counted. */
    QuotaCount merge(QuotaCount other) {
        QuotaCount later = (other.endsAtNanos > endsAtNanos ? other : this).with(marks.merge(other.marks));
        if (epochs.isEmpty() && other.epochs.isEmpty()) {
            return later.withUsed(Math.max(used, other.used));
        }
        EpochCounts merged = epochs.orUnknown(used).merge(other.epochs.orUnknown(other.used));
        return later.with(merged).withUsed(merged.used());
    }
}
