package dev.ratelimit.runtime.bucket;

import static dev.ratelimit.runtime.bucket.QuotaCount.DRIFT_NANOS;
import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.CalendarQuota.Period;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a bucket has used of its calendar quotas. A count stays even under limits that have no such quota.
 *
 * @param counts for each unit, those of the last two periods in which it was used, the later one first
 */
public record QuotaCounts(List<QuotaCount> counts) {
    public static final QuotaCounts NONE = new QuotaCounts(List.of());

    private static final Comparator<QuotaCount> ORDER =
            Comparator.comparing(QuotaCount::unit).thenComparingLong(count -> -count.endsAtNanos());

    /**
     * Makes the latest count follow a new renewal date: it lasts until that date first comes.
     *
     * @param writtenNanos when it was last known to have the old date
     */
    QuotaCounts renewedAs(CalendarQuota quota, long writtenNanos) {
        QuotaCount latest = latest(quota.unit());
        if (latest == null) {
            return this;
        }
        if (!latest.hasPeriod()) {
            CalendarQuota usual = quota.with(0, CalendarQuota.NO_RENEWAL);
            latest = latest.with(latest.epochs(), usual.periodAt(latest.endsAtNanos() - DRIFT_NANOS), latest.marks());
            return with(latest).renewedAs(quota, writtenNanos);
        }
        if (quota.renewsFrom() == CalendarQuota.NO_RENEWAL
                || quota.renewsFrom() == latest.period().renewsFrom()
                || writtenNanos >= latest.endsAtNanos()) {
            return this;
        }
        Period moved =
                new Period(latest.period().start(), quota.periodAt(writtenNanos).end(), quota.renewsFrom());
        return with(latest.in(moved, quota.time()));
    }

    boolean endedBetween(CalendarQuota quota, long afterNanos, long untilNanos) {
        QuotaCount latest = latest(quota.unit());
        return latest != null
                && latest.isInUse()
                && afterNanos < latest.endsAtNanos()
                && latest.endsAtNanos() <= untilNanos;
    }

    /** The count of the period that is running. */
    QuotaCount current(CalendarQuota quota, long nowNanos) {
        QuotaCount latest = latest(quota.unit());
        if (latest != null && nowNanos < latest.endsAtNanos()) {
            return latest;
        }
        QuotaCount fresh = QuotaCount.startingAround(withKnownRenewal(quota), nowNanos);
        if (latest == null) {
            return fresh;
        }
        if (!latest.endsWith(fresh) && !latest.period().equals(fresh.period())) {
            // The first period under a new renewal date starts where the last one ended.
            Period usual = fresh.period();
            long lastEnd = latest.period().end();
            return usual.start() < lastEnd && lastEnd < usual.end()
                    ? fresh.in(new Period(lastEnd, usual.end(), usual.renewsFrom()), quota.time())
                    : fresh;
        }
        // The wall clock has not reached the boundary yet.
        return latest.in(
                new Period(
                        latest.period().start(),
                        fresh.period().end(),
                        fresh.period().renewsFrom()),
                quota.time());
    }

    /** The count of the period that an earlier time was in. */
    QuotaCount at(CalendarQuota quota, long nanos, long nowNanos) {
        QuotaCount found = current(quota, nowNanos);
        for (QuotaCount count : counts) {
            if (count.unit() == quota.unit()
                    && nanos < count.endsAtNanos()
                    && !count.isOfSamePeriod(found)
                    && count.endsAtNanos() <= nowNanos) {
                found = count;
            }
        }
        boolean isEarlier = nanos < found.startsAtNanos() - DRIFT_NANOS / 2;
        return isEarlier ? QuotaCount.startingAround(withKnownRenewal(quota), nanos) : found;
    }

    QuotaCount previous(CalendarQuota quota, long nowNanos) {
        return at(quota, current(quota, nowNanos).startsAtNanos() - DRIFT_NANOS, nowNanos);
    }

    /** Code that does not know the caller's plan must not move the caller's periods. */
    private CalendarQuota withKnownRenewal(CalendarQuota quota) {
        QuotaCount latest = latest(quota.unit());
        return latest == null || quota.renewsFrom() != CalendarQuota.NO_RENEWAL
                ? quota
                : quota.with(quota.overage(), latest.period().renewsFrom());
    }

    /** With so many more tokens, or fewer, in the period of an earlier time. */
    QuotaCounts plus(CalendarQuota quota, long nanos, long nowNanos, long tokens) {
        QuotaCount count = nanos >= nowNanos ? current(quota, nowNanos) : at(quota, nanos, nowNanos);
        return with(count.withUsed(count.used() + tokens));
    }

    /**
     * Adds what a node counted by itself during an outage, each count to its period.
     *
     * @param epoch of the outage; 0 if it is unknown
     */
    QuotaCounts plusOutage(CalendarQuota quota, BucketState spent, long epoch, long nowNanos) {
        QuotaCounts all = this;
        for (QuotaCount theirs : spent.quotas().counts) {
            if (theirs.unit() == quota.unit()) {
                QuotaCount ours =
                        all.at(quota, Math.min(spent.atNanos(), theirs.endsAtNanos() - DRIFT_NANOS), nowNanos);
                if (epoch != 0) {
                    EpochCounts before =
                            ours.epochs().isEmpty() ? EpochCounts.upTo(epoch - 1, ours.used()) : ours.epochs();
                    ours = ours.with(before.plusOutage(epoch, theirs.used()));
                }
                all = all.with(ours.withUsed(ours.used() + theirs.used()));
            }
        }
        return all;
    }

    /** Only the last so many tokens of each unit. */
    QuotaCounts newest(long tokens) {
        return map(count -> {
            QuotaCount latest = requireNonNull(latest(count.unit()));
            long left = latest.equals(count) ? tokens : tokens - latest.used();
            return count.with(QuotaMarks.NONE).withUsed(Math.min(count.used(), left));
        });
    }

    /** Whether a period that is in use is still running. */
    public boolean areRunning(long nowNanos) {
        for (int i = 0; i < counts.size(); i++) {
            if (counts.get(i).isInUse() && nowNanos < counts.get(i).endsAtNanos()) {
                return true;
            }
        }
        return false;
    }

    /** The same, or it is the one before. */
    boolean areInUse(long nowNanos) {
        for (int i = 0; i < counts.size(); i++) {
            if (counts.get(i).isInUse() && nowNanos <= counts.get(i).keptUntilNanos()) {
                return true;
            }
        }
        return false;
    }

    /** Whether what a node admitted in that outage is counted already. */
    boolean hasOutage(long epoch) {
        return counts.stream().anyMatch(count -> count.epochs().hasOutage(epoch));
    }

    /** The grant with this id to one of those quotas, in this period or the one before. */
    public QuotaMarks.@Nullable Mark grant(Limits limits, long id) {
        return QuotaMarks.find(
                counts.stream()
                        .filter(count -> limits.quotas().stream().anyMatch(quota -> quota.unit() == count.unit()))
                        .flatMap(count -> count.marks().grants().stream())
                        .toList(),
                id);
    }

    /** Notes that the changes since {@code before} were made in that epoch. */
    QuotaCounts written(long epoch, QuotaCounts before) {
        return map(count -> {
            QuotaCount earlier = before.ofSamePeriod(count);
            boolean hadNoEpochs = epoch != 0
                    && count.epochs().isEmpty()
                    && earlier != null
                    && earlier.used() > 0
                    && earlier.epochs().isEmpty();
            return count.with((hadNoEpochs ? EpochCounts.upTo(epoch, count.used()) : count.epochs())
                    .written(epoch, count.used()));
        });
    }

    /** The latest epoch in which anything was counted. */
    long lastEpoch() {
        return counts.stream().mapToLong(count -> count.epochs().last()).max().orElse(0);
    }

    /** After a reset at that time. Periods that had ended by then stay as they are, and so do grants. */
    QuotaCounts without(Predicate<EpochCounts.Entry> outdated, long resetNanos) {
        return map(count -> {
            EpochCounts left = count.epochs().orUnknown(count.used()).without(outdated);
            return count.endsAtNanos() <= resetNanos ? count : count.with(left).withUsed(left.used());
        });
    }

    QuotaCounts merge(QuotaCounts other) {
        QuotaCounts merged = this;
        for (QuotaCount theirs : other.counts) {
            QuotaCount ours = ofSamePeriod(theirs);
            merged = merged.with(ours == null ? theirs : ours.merge(theirs));
        }
        return merged;
    }

    /** @param savedEpoch the wall-clock time of the save */
    QuotaCounts restored(long shiftNanos, long savedEpoch) {
        return map(count -> count.endingAt(count.endsAtNanos() + shiftNanos)
                .with(count.epochs().isEmpty() ? EpochCounts.upTo(savedEpoch, count.used()) : count.epochs()));
    }

    QuotaCounts withoutPast(long nowNanos) {
        for (int i = 0; i < counts.size(); i++) {
            if (nowNanos > counts.get(i).keptUntilNanos()) {
                return new QuotaCounts(counts.stream()
                        .filter(count -> nowNanos <= count.keptUntilNanos())
                        .toList());
            }
        }
        return this;
    }

    /** When the last count no longer matters; {@code nanos} if that is later. */
    long keptUntil(long nanos) {
        long until = nanos;
        for (int i = 0; i < counts.size(); i++) {
            until = Math.max(until, counts.get(i).keptUntilNanos());
        }
        return until;
    }

    QuotaCounts with(QuotaCount changed) {
        List<QuotaCount> all = new ArrayList<>(counts);
        all.removeIf(changed::isOfSamePeriod);
        all.add(changed);
        all.sort(ORDER);
        for (int i = all.size() - 1; i >= 2; i--) {
            if (all.get(i).unit() == all.get(i - 2).unit()) {
                all.remove(i);
            }
        }
        return worthKeeping(all);
    }

    private QuotaCounts map(UnaryOperator<QuotaCount> change) {
        if (counts.isEmpty()) {
            return this;
        }
        List<QuotaCount> all = new ArrayList<>(counts);
        all.replaceAll(change);
        return worthKeeping(all);
    }

    /** The epochs of a count that is back at zero outrank the copies from before the give-back. */
    private static QuotaCounts worthKeeping(List<QuotaCount> all) {
        all.removeIf(count ->
                count.used() == 0 && count.epochs().isEmpty() && count.marks().equals(QuotaMarks.NONE));
        return new QuotaCounts(List.copyOf(all));
    }

    private @Nullable QuotaCount latest(CalendarQuota.Unit unit) {
        for (QuotaCount count : counts) {
            if (count.unit() == unit) {
                return count;
            }
        }
        return null;
    }

    private @Nullable QuotaCount ofSamePeriod(QuotaCount other) {
        for (QuotaCount count : counts) {
            if (count.isOfSamePeriod(other)) {
                return count;
            }
        }
        return null;
    }
}
