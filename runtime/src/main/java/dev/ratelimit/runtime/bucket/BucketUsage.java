package dev.ratelimit.runtime.bucket;

import dev.ratelimit.Usage;
import java.time.Duration;

/** How full a bucket is under one of its limits, or under the tightest. */
public record BucketUsage(long burst, long used, long available, long untilNextNanos, long untilRefilledNanos)
        implements Usage {

    public static final BucketUsage UNLIMITED = new BucketUsage(Long.MAX_VALUE, 0, Long.MAX_VALUE, 0, 0);
    public static final BucketUsage BLOCKED = new BucketUsage(0, 0, 0, 0, 0);

    public static BucketUsage of(Bucket bucket, Limits limits, int index) {
        Limit limit = limits.get(index);
        Level level = bucket.level(index);
        long used = level.roundedUp();
        long paused = bucket.pausedNanos();
        return new BucketUsage(
                limit.burst(),
                used,
                paused > 0 ? 0 : Math.max(0, limit.burst() - used),
                Math.max(paused, used == 0 ? 0 : limit.nanosToFall(level, Math.min(used, limit.burst()) - 1)),
                Math.max(paused, limit.nanosToFall(level, 0)));
    }

    /** The counts of the limit with the fewest tokens available. */
    public static BucketUsage tightest(Bucket bucket, Limits limits) {
        BucketUsage tightest = of(bucket, limits, 0);
        long untilRefilled = tightest.untilRefilledNanos;
        for (int i = 1; i < limits.size(); i++) {
            BucketUsage usage = of(bucket, limits, i);
            untilRefilled = Math.max(untilRefilled, usage.untilRefilledNanos);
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
