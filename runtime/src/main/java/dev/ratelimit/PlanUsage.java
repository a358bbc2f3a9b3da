package dev.ratelimit;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A caller's plan and how much of each limit is used, made to be returned as JSON.
 *
 * @param plan the name of the caller's plan; null if their limits come from {@code per-key}, an override or an operator
 * @param limits rates first, then calendar quotas, then the concurrency limit. None for {@code unlimited}, and one for {@code blocked}.
 *     An operator's block is followed by the caller's quotas
 */
public record PlanUsage(@Nullable String plan, List<OfLimit> limits) {
    public PlanUsage {
        limits = List.copyOf(limits);
    }

    /**
     * One limit. Its counts are tokens, or for a concurrency limit calls in progress.
     *
     * @param limit as it was written, such as {@code 10000 per calendar month}
     * @param total a rate's burst, a quota's count, or the number of slots
     * @param used rounded up; it exceeds the total while calls wait or debt is owed
     * @param remaining 0 during a pause or a lockout. For a quota, what is left of its count and grants, before any overage
     * @param resetsAt when a rate's tokens have all returned, or a quota starts again; null if time resets nothing
     * @param resetsInSeconds the same, from now and rounded up
     * @param periodStart null unless it is a quota. The counts that follow are then 0
     * @param granted added to the total for this period
     * @param overage the part of {@code used} that is beyond the total and the grants
     * @param previousUsed in the period before this one
     */
    public record OfLimit(
            String limit,
            long total,
            long used,
            long remaining,
            @Nullable Instant resetsAt,
            long resetsInSeconds,
            @Nullable Instant periodStart,
            long granted,
            long overage,
            long previousUsed) {}
}
