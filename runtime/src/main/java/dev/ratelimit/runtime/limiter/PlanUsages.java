package dev.ratelimit.runtime.limiter;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.QuotaUsage;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a bucket for a usage page. */
public final class PlanUsages {
    private static final PlanUsage.OfLimit BLOCKED = new PlanUsage.OfLimit("blocked", 0, 0, 0, null, 0, null, 0, 0, 0);

    private PlanUsages() {}

    public static CompletableFuture<PlanUsage> read(
            Buckets store, Clock clock, BucketRef bucket, @Nullable String plan) {
        Limits limits = bucket.limits();
        if (!limits.hasBucket()) {
            return completedFuture(new PlanUsage(plan, limits.isBlocked() ? List.of(BLOCKED) : List.of()));
        }
        return store.apply(bucket, new Op.Read(), InProgress.NONE)
                .thenApply(state -> describe(plan, limits, state, clock));
    }

    /** The usage of a caller who is blocked: the block, and then the quotas. */
    public static PlanUsage blocked(PlanUsage usage) {
        return new PlanUsage(
                usage.plan(),
                Stream.concat(Stream.of(BLOCKED), usage.limits().stream().filter(limit -> limit.periodStart() != null))
                        .toList());
    }

    private static PlanUsage describe(@Nullable String plan, Limits limits, BucketState state, Clock clock) {
        Bucket bucket = new Bucket(state, limits, state.atNanos());
        Instant now = Instant.EPOCH.plusNanos(state.atNanos() + clock.wallOffsetNanos());
        List<PlanUsage.OfLimit> all = new ArrayList<>();
        for (int i = 0; i < limits.size(); i++) {
            all.add(describe(limits, i, BucketUsage.of(bucket, limits, i), now));
        }
        QuotaUsage.of(state, limits).forEach(quota -> all.set(quota.index(), billed(all.get(quota.index()), quota)));
        return new PlanUsage(plan, all);
    }

    private static PlanUsage.OfLimit billed(PlanUsage.OfLimit plain, QuotaUsage quota) {
        return new PlanUsage.OfLimit(
                plain.limit(),
                quota.count(),
                quota.used(),
                Math.min(plain.remaining(), Math.max(0, quota.count() + quota.granted() - quota.used())),
                plain.resetsAt(),
                plain.resetsInSeconds(),
                quota.periodStart(),
                quota.granted(),
                quota.overage(),
                quota.previousUsed());
    }

    /** The time is rounded to the nearest second, so that a boundary shows as midnight. */
    private static PlanUsage.OfLimit describe(Limits limits, int index, BucketUsage usage, Instant now) {
        Instant resetsAt =
                now.plusNanos(usage.untilRefilledNanos()).plusMillis(500).truncatedTo(ChronoUnit.SECONDS);
        return new PlanUsage.OfLimit(
                limits.written(index),
                usage.burst(),
                usage.used(),
                usage.available(),
                limits.get(index).countsCalls() ? null : resetsAt,
                Clock.secondsRoundedUp(usage.untilRefilledNanos()),
                null,
                0,
                0,
                0);
    }
}
