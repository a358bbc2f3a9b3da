package dev.ratelimit.runtime.bucket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.CalendarQuota.Period;
import dev.ratelimit.runtime.bucket.CalendarQuota.Unit;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Periods that start at a renewal date. The buckets' time counts from 1970. */
class PeriodsTest {
    private static CalendarQuota quota(Unit unit, ZoneId zone, Instant renewsFrom) {
        return new CalendarQuota(1, 0, unit, new WallTime(zone, 0), renewsFrom.getEpochSecond());
    }

    private static Period periodAt(CalendarQuota quota, long second) {
        return quota.periodAt(TimeUnit.SECONDS.toNanos(second));
    }

    @ParameterizedTest
    @CsvSource({
        "MONTH, 2027-01-31T09:00:00Z, 2027-02-28T09:00:00Z 2027-03-31T09:00:00Z 2027-04-30T09:00:00Z",
        "YEAR, 2028-02-29T00:00:00Z, 2029-02-28T00:00:00Z 2030-02-28T00:00:00Z 2031-02-28T00:00:00Z 2032-02-29T00:00:00Z"
    })
    void knownAnswers(Unit unit, Instant renewsFrom, String starts) {
        long at = renewsFrom.getEpochSecond();
        for (String start : starts.split(" ", -1)) {
            at = periodAt(quota(unit, ZoneOffset.UTC, renewsFrom), at).end();
            assertThat(Instant.ofEpochSecond(at)).isEqualTo(start);
        }
    }

    /** Each day of a leap year is a renewal day, often at an hour that daylight saving skips or repeats. */
    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"})
    void periodsFollowTheCalendarWithoutGapOrOverlap(ZoneId zone) {
        Random random = new Random(zone.getId().hashCode());
        for (int day = 1; day <= 366; day++) {
            LocalTime time = LocalTime.ofSecondOfDay(random.nextInt(random.nextBoolean() ? 4 * 3600 : 86_400));
            ZonedDateTime first = LocalDate.ofYearDay(2028, day).atTime(time).atZone(zone);
            for (Unit unit : Unit.values()) {
                CalendarQuota quota = quota(unit, zone, first.toInstant());
                int from = random.nextInt(unit == Unit.DAY ? 400 : 20) - 10;
                for (int number = from; number < from + 14; number++) {
                    Period expected = new Period(
                            start(first, unit, number), start(first, unit, number + 1), first.toEpochSecond());

                    assertThat(LongStream.of(
                                            expected.start(),
                                            random.nextLong(expected.start(), expected.end()),
                                            expected.end() - 1)
                                    .mapToObj(second -> periodAt(quota, second)))
                            .containsOnly(expected);
                }
            }
        }
    }

    private static long start(ZonedDateTime first, Unit unit, int number) {
        YearMonth month = YearMonth.from(first).plusMonths(unit == Unit.YEAR ? 12L * number : number);
        LocalDate day = unit == Unit.DAY || unit == Unit.WEEK
                ? first.toLocalDate().plusDays((long) number * unit.usualDays())
                : month.atDay(Math.min(first.getDayOfMonth(), month.lengthOfMonth()));
        return day.atTime(first.toLocalTime()).atZone(first.getZone()).toEpochSecond();
    }
}
