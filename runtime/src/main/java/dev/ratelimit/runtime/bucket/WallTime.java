package dev.ratelimit.runtime.bucket;

import java.time.Instant;
import java.time.LocalDate;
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

    LocalDate dayAt(long nanos) {
        return LocalDate.ofInstant(Instant.EPOCH.plusNanos(nanos + offsetNanos), zone);
    }

    /** Where daylight saving skips midnight, a day starts at its first valid time. */
    long startOf(LocalDate day) {
        return TimeUnit.SECONDS.toNanos(day.atStartOfDay(zone).toEpochSecond()) - offsetNanos;
    }
}
