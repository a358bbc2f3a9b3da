package dev.ratelimit.runtime.bucket;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/**
 * How the buckets' time maps to a calendar.
 *
 * @param offsetNanos what to add to the buckets' time to get the time since 1970
 */
public record WallTime(ZoneId zone, long offsetNanos) {
    /** For a quota that has been read, but not yet given to a policy. */
    public static final WallTime UNSET = new WallTime(ZoneOffset.UTC, 0);

    Instant instantAt(long nanos) {
        return Instant.EPOCH.plusNanos(nanos + offsetNanos);
    }

    long nanosAt(long epochSecond) {
        return TimeUnit.SECONDS.toNanos(epochSecond) - offsetNanos;
    }
}
