package dev.ratelimit.runtime.bucket;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.Usage;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** How full a bucket is under one of its limits, or under the tightest. */
public record BucketUsage(long burst, long used, long available, long untilNextNanos, long untilRefilledNanos)
        implements Usage {

    public static final BucketUsage UNLIMITED = new BucketUsage(Long.MAX_VALUE, 0, Long.MAX_VALUE, 0, 0);
    public static final BucketUsage BLOCKED = new BucketUsage(0, 0, 0, 0, 0);

    public static BucketUsage of(Bucket bucket, Limits limits, int index) {
        if (limits.get(index) instanceof RateLimit rate) {
            Level level = bucket.level(index);
            long used = level.roundedUp();
            long untilNext = used == 0 ? 0 : rate.nanosToFall(level, Math.min(used, rate.burst()) - 1);
            return of(bucket, rate.burst(), used, untilNext, rate.nanosToFall(level, 0));
        }
        if (limits.get(index) instanceof CalendarQuota quota) {
            QuotaCount count = bucket.count(quota);
            long untilBoundary = count.endsAtNanos() - bucket.atNanos();
            return of(bucket, quota.burst() + count.marks().granted(), count.used(), untilBoundary, untilBoundary);
        }
        return of(bucket, limits.get(index).burst(), bucket.calls().total().slots(), 0, 0);
    }

    private static BucketUsage of(Bucket bucket, long burst, long used, long untilNextNanos, long untilRefilledNanos) {
        long paused = bucket.pausedNanos();
        return new BucketUsage(
                burst,
                used,
                paused > 0 ? 0 : Math.max(0, burst - used),
                Math.max(paused, untilNextNanos),
                Math.max(paused, untilRefilledNanos));
    }

    /** The usage after an action on a bucket, which is left out if the limits have no bucket. */
    public static CompletableFuture<BucketUsage> after(Limits limits, Supplier<CompletableFuture<BucketState>> action) {
        if (!limits.hasBucket()) {
            return completedFuture(limits.isBlocked() ? BLOCKED : UNLIMITED);
        }
        return action.get().thenApply(state -> tightest(new Bucket(state, limits, state.atNanos()), limits));
    }

    /** The counts of the limit with the fewest tokens available. Slots are no tokens, and count only if there is no other limit. */
    public static BucketUsage tightest(Bucket bucket, Limits limits) {
        BucketUsage tightest = of(bucket, limits, 0);
        long untilRefilled = bucket.pausedNanos();
        for (int i = 0; i < limits.size() && !limits.get(i).countsCalls(); i++) {
            BucketUsage usage = of(bucket, limits, i);
            untilRefilled = Math.max(untilRefilled, usage.used == 0 ? 0 : usage.untilRefilledNanos);
            tightest = usage.isTighterThan(tightest) ? usage : tightest;
        }
        return new BucketUsage(
                tightest.burst, tightest.used, tightest.available, tightest.untilNextNanos, untilRefilled);
    }

    public boolean isTighterThan(BucketUsage other) {
        return available != other.available ? available < other.available : untilNextNanos > other.untilNextNanos;
    }

    @Override
    public Duration untilRefilled() {
        return Duration.ofNanos(untilRefilledNanos);
    }
}
