package dev.ratelimit.runtime.bucket;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * So many tokens in each day, week, month or year of the calendar. They all return at the boundary.
 *
 * @param overage how many more pass
 * @param renewsFrom the start of any one period, in seconds since 1970; or {@link #NO_RENEWAL}
 */
public record CalendarQuota(long count, long overage, Unit unit, WallTime time, long renewsFrom) implements Limit {
    /** Periods start at midnight, unless the caller's count knows a renewal date. */
    public static final long NO_RENEWAL = Long.MIN_VALUE;

    /** A midnight that starts a week, a month and a year. */
    private static final LocalDateTime USUAL_START = LocalDateTime.of(2001, 1, 1, 0, 0);

    public enum Unit {
        DAY(1, 1, ChronoUnit.DAYS),
        WEEK(7, 7, ChronoUnit.WEEKS),
        MONTH(30, 31, ChronoUnit.MONTHS),
        YEAR(365, 366, ChronoUnit.YEARS);

        private final int usualDays;
        private final int mostDays;
        private final ChronoUnit step;

        Unit(int usualDays, int mostDays, ChronoUnit step) {
            this.usualDays = usualDays;
            this.mostDays = mostDays;
            this.step = step;
        }

        /** It also stands for the unit in the stored format. */
        public int usualDays() {
            return usualDays;
        }

        /** With daylight saving. */
        long longestNanos() {
            return Duration.ofDays(mostDays).plusHours(2).toNanos();
        }
    }

    /** Its times are seconds since 1970. */
    public record Period(long start, long end, long renewsFrom) {
        /** Of a count that an earlier release has stored, or that is inside a write. */
        public static final Period UNKNOWN = new Period(0, 0, NO_RENEWAL);
    }

    public CalendarQuota(long count, Unit unit, WallTime time) {
        this(count, 0, unit, time, NO_RENEWAL);
    }

    public CalendarQuota with(long newOverage, long newRenewsFrom) {
        return new CalendarQuota(count, newOverage, unit, time, newRenewsFrom);
    }

    CalendarQuota on(WallTime calendar) {
        return new CalendarQuota(count, overage, unit, calendar, renewsFrom);
    }

    @Override
    public long burst() {
        return count + overage;
    }

    @Override
    public long windowNanos(long nowNanos) {
        Period period = periodAt(nowNanos);
        return TimeUnit.SECONDS.toNanos(period.end - period.start);
    }

    @Override
    public Limit part(int some, int all) {
        return new CalendarQuota(Math.max(1, count * some / all), overage * some / all, unit, time, renewsFrom);
    }

    /** Each boundary is counted from the first, so the 31st comes back after a shorter month. */
    Period periodAt(long nanos) {
        Instant now = time.instantAt(nanos);
        LocalDateTime first = renewsFrom == NO_RENEWAL
                ? USUAL_START
                : LocalDateTime.ofInstant(Instant.ofEpochSecond(renewsFrom), time.zone());
        long number = unit.step.between(first, LocalDateTime.ofInstant(now, time.zone()));
        long start = startOf(first, number);
        while (start > now.getEpochSecond()) {
            start = startOf(first, --number);
        }
        long end = startOf(first, ++number);
        while (end <= now.getEpochSecond()) {
            start = end;
            end = startOf(first, ++number);
        }
        return new Period(start, end, renewsFrom);
    }

    /** A time that daylight saving skips comes that much later. */
    private long startOf(LocalDateTime first, long number) {
        return first.plus(number, unit.step).atZone(time.zone()).toEpochSecond();
    }
}
