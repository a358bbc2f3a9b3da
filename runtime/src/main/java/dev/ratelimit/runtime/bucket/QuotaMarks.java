package dev.ratelimit.runtime.bucket;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has happened once in a quota's period: the grants, and the thresholds that were announced. Each has the random number of the
 * operation that made it, so its sender can tell whether another came first.
 */
public record QuotaMarks(List<Mark> grants, List<Mark> thresholds) {
    public static final QuotaMarks NONE = new QuotaMarks(List.of(), List.of());

    /** In one period. They are all part of the bucket's state. */
    public static final int MAX_GRANTS = 1000;

    /** @param id of a grant; for a threshold, its percent */
    public record Mark(long id, long tokens, long madeBy) {}

    long granted() {
        long sum = 0;
        for (int i = 0; i < grants.size(); i++) {
            sum += grants.get(i).tokens;
        }
        return sum;
    }

    static @Nullable Mark find(List<Mark> marks, long id) {
        for (Mark mark : marks) {
            if (mark.id == id) {
                return mark;
            }
        }
        return null;
    }

    QuotaMarks withGrant(Mark grant) {
        return merge(new QuotaMarks(List.of(grant), List.of()));
    }

    QuotaMarks withThreshold(int percent, long madeBy) {
        return merge(new QuotaMarks(List.of(), List.of(new Mark(percent, 0, madeBy))));
    }

    QuotaMarks merge(QuotaMarks other) {
        return other.equals(NONE)
                ? this
                : new QuotaMarks(union(grants, other.grants), union(thresholds, other.thresholds));
    }

    private static List<Mark> union(List<Mark> ours, List<Mark> theirs) {
        Map<Long, Mark> byId = new LinkedHashMap<>();
        Stream.concat(ours.stream(), theirs.stream()).forEach(mark -> byId.putIfAbsent(mark.id, mark));
        return List.copyOf(byId.values());
    }
}
