package dev.ratelimit.runtime.gate;

import dev.ratelimit.Usage;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import java.time.Duration;

/** How full a bucket is under one of its limits, or under the tightest. */
public record Reading(long burst, long used, long available, long untilNextNanos, long untilRefilledNanos)
        implements Usage {

    public static final Reading UNLIMITED = new Reading(Long.MAX_VALUE, 0, Long.MAX_VALUE, 0, 0);
    public static final Reading BLOCKED = new Reading(0, 0, 0, 0, 0);

    public static Reading of(Bucket bucket, Limits limits, int index) {
        Limit limit = limits.get(index);
        Level level = bucket.level(index);
        long used = level.roundedUp();
        long paused = bucket.pausedNanos();
        return new Reading(
                limit.burst(),
                used,
                paused > 0 ? 0 : Math.max(0, limit.burst() - used),
                Math.max(paused, used == 0 ? 0 : limit.nanosToFall(level, Math.min(used, limit.burst()) - 1)),
                Math.max(paused, limit.nanosToFall(level, 0)));
    }

    public static Reading tightest(Bucket bucket, Limits limits) {
        Reading tightest = of(bucket, limits, 0);
        long untilRefilled = tightest.untilRefilledNanos;
        for (int i = 1; i < limits.size(); i++) {
            Reading reading = of(bucket, limits, i);
            untilRefilled = Math.max(untilRefilled, reading.untilRefilledNanos);
            tightest = reading.isTighterThan(tightest) ? reading : tightest;
        }
        return new Reading(tightest.burst, tightest.used, tightest.available, tightest.untilNextNanos, untilRefilled);
    }

    public boolean isTighterThan(Reading other) {
        return available != other.available ? available < other.available : untilNextNanos > other.untilNextNanos;
    }

    @Override
    public Duration untilRefilled() {
        return Duration.ofNanos(untilRefilledNanos);
    }
}
