package dev.ratelimit.runtime.bucket;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * A calendar quota as an invoice needs it.
 *
 * @param index of the quota in its limits
 * @param days the usual length of its periods
 * @param count as written, without grants and overage
 */
public record QuotaUsage(
        int index,
        int days,
        long count,
        long used,
        long granted,
        long previousUsed,
        Instant periodStart,
        QuotaMarks marks) {

    public static List<QuotaUsage> of(BucketState state, Limits limits) {
        Bucket bucket = new Bucket(state, limits, state.atNanos());
        List<QuotaUsage> all = new ArrayList<>();
        for (CalendarQuota quota : limits.quotas()) {
            QuotaCount now = bucket.count(quota);
            all.add(new QuotaUsage(
                    limits.rateCount() + all.size(),
                    quota.unit().usualDays(),
                    quota.count(),
                    now.used(),
                    now.marks().granted(),
                    bucket.previousCount(quota).used(),
                    Instant.ofEpochSecond(now.period().start()),
                    now.marks()));
        }
        return all;
    }

    /** The tokens of this grant that are overage, under the quota of which it took the most. */
    public static long overageOf(Decision.Granted grant) {
        long most = 0;
        for (CalendarQuota quota : grant.limits().quotas()) {
            QuotaCount now = grant.state().quotas().current(quota, grant.state().atNanos());
            most = Math.max(most, now.used() - quota.count() - now.marks().granted());
        }
        return Math.min(most, grant.cost());
    }

    /** Whether a quota has reached one of these percentages, and no node has announced that. */
    public static boolean hasNewThreshold(BucketState state, Limits limits, List<Integer> percents) {
        for (CalendarQuota quota : limits.quotas()) {
            if (!newThresholds(quota, state.quotas().current(quota, state.atNanos()), percents)
                    .isEmpty()) {
                return true;
            }
        }
        return false;
    }

    static List<Integer> newThresholds(CalendarQuota quota, QuotaCount count, List<Integer> percents) {
        return newThresholds(quota.count(), count.used(), count.marks(), percents);
    }

    private static List<Integer> newThresholds(long count, long used, QuotaMarks marks, List<Integer> percents) {
        List<Integer> reached = new ArrayList<>(0);
        for (int percent : percents) {
            if (used >= Wide.divideUp(count + marks.granted(), percent, 0, 100)
                    && QuotaMarks.find(marks.thresholds(), percent) == null) {
                reached.add(percent);
            }
        }
        return reached;
    }

    /** The percentages that this announcement was the first to mark. */
    public List<Integer> markedBy(Op.Announce announcement) {
        return marks.thresholds().stream()
                .filter(mark -> mark.madeBy() == announcement.madeBy())
                .map(mark -> (int) mark.id())
                .toList();
    }

    /** Those of these percentages that are reached, and not marked. */
    public List<Integer> unmarked(List<Integer> percents) {
        return newThresholds(count, used, marks, percents);
    }

    public long overage() {
        return Math.max(0, used - count - granted);
    }
}
