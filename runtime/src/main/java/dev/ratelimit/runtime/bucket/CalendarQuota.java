package dev.ratelimit.runtime.bucket;

import java.time.DayOfWeek;
import java.time.LocalDate;

/** So many tokens in each day, week or month of the calendar. They all return at the boundary. */
public record CalendarQuota(long count, Unit unit, WallTime time) implements Limit {
    public enum Unit {
        DAY(1),
        WEEK(7),
        MONTH(30);

        private final int usualDays;

        Unit(int usualDays) {
            this.usualDays = usualDays;
        }

        /** It also stands for the unit in the stored format. */
        public int usualDays() {
            return usualDays;
        }
    }

    @Override
    public long burst() {
        return count;
    }

    @Override
    public long windowNanos(long nowNanos) {
        return periodEnd(nowNanos) - time.startOf(firstDay(nowNanos));
    }

    @Override
    public Limit part(int some, int all) {
        return new CalendarQuota(Math.max(1, count * some / all), unit, time);
    }

    /** The next boundary after that time. */
    long periodEnd(long nowNanos) {
        LocalDate first = firstDay(nowNanos);
        return time.startOf(unit == Unit.MONTH ? first.plusMonths(1) : first.plusDays(unit.usualDays));
    }

    private LocalDate firstDay(long nowNanos) {
        LocalDate today = time.dayAt(nowNanos);
        return switch (unit) {
            case DAY -> today;
            case WEEK -> today.with(DayOfWeek.MONDAY);
            case MONTH -> today.withDayOfMonth(1);
        };
    }
}
