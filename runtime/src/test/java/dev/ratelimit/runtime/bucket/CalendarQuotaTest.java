package dev.ratelimit.runtime.bucket;

import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.limiter.Ticket;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fake clock counts from 1970. */
class CalendarQuotaTest {
    private final OneNode node = new OneNode();

    private void at(String time) {
        node.time.runUntil(TimeUnit.SECONDS.toNanos(Instant.parse(time).getEpochSecond()));
    }

    private Duration retryAfter(Rules rules) {
        return Duration.ofNanos(node.retryAfter(rules.request(0, 1)));
    }

    @Test
    void aMonthStartsAgainAtItsBoundaryAndOnlyThen() {
        Rules rules = Rules.of("3 per calendar month", "unlimited");
        at("2026-01-31T23:59:00Z");

        assertThat(node.passing(rules, 0, 5)).isEqualTo(3);
        assertThat(retryAfter(rules)).hasSeconds(60);
        at("2026-02-01T00:00:00Z");
        assertThat(node.passing(rules, 0, 5)).isEqualTo(3);
        at("2026-02-28T23:59:59Z");
        assertThat(retryAfter(rules)).hasSeconds(1);
        at("2026-03-01T00:00:00Z");
        assertThat(node.passing(rules, 0, 5)).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({
        "day, Europe/Berlin, 2026-03-28T23:00:00Z, 23",
        "day, Europe/Berlin, 2026-10-24T22:00:00Z, 25",
        "day, America/Santiago, 2026-09-06T04:00:00Z, 23",
        "day, +05:30, 2026-01-01T17:30:00Z, 1",
        "week, UTC, 2026-12-27T23:00:00Z, 1",
        "week, UTC, 2026-12-28T00:00:00Z, 168",
        "month, Asia/Tokyo, 2028-01-31T15:00:00Z, 696"
    })
    void theWaitIsTheTimeToTheBoundaryInThatZone(String unit, String zone, String now, int hours) {
        Rules rules = Rules.of("test", "1 per calendar " + unit, "unlimited", "time-zone=" + zone);
        at(now);

        assertThat(node.passing(rules, 0, 2)).isOne();
        assertThat(retryAfter(rules)).hasHours(hours);
    }

    @Test
    void aSettlementCorrectsOnlyThePeriodThatWasCharged() {
        Rules rules = Rules.of("100 per calendar month", "unlimited");
        at("2026-01-31T23:00:00Z");
        node.permit(rules.request(0, 30)).settle(10);
        node.permit(rules.request(0, 10)).settle(15);
        assertThat(node.available(rules, 0)).isEqualTo(75);
        Ticket ofJanuary = node.permit(rules.request(0, 50));

        at("2026-02-01T00:00:01Z");
        node.permit(rules.request(0, 60));
        ofJanuary.settle(1);

        assertThat(node.available(rules, 0)).isEqualTo(40);
    }

    @ParameterizedTest
    @ValueSource(strings = {"100/s", "unlimited", "5 per calendar day", "3 concurrent"})
    void whatWasUsedCarriesOverAPlanWithoutThatQuota(String between) {
        Rules free = Rules.of("10/s, 3 per calendar month", "unlimited");
        at("2026-01-10T00:00:00Z");
        node.passing(free, 0, 2);

        assertThat(node.passing(Rules.of(between, "unlimited"), 0, 3)).isEqualTo(3);
        at("2026-01-20T00:00:00Z");
        node.store.sweep();

        assertThat(node.passing(free, 0, 5)).isOne();
        assertThat(node.passing(Rules.of("10 per calendar month", "unlimited"), 0, 20))
                .isEqualTo(7);
    }

    @Test
    void aRateThatHasRefilledStaysSoUnderASlowerPlan() {
        node.passing(Rules.of("100/s, 1000 per calendar month", "unlimited"), 0, 100);
        node.time.advance(2 * SECOND);

        assertThat(node.passing(Rules.of("5/m, 1000 per calendar month", "unlimited"), 0, 9))
                .isEqualTo(5);
    }

    @Test
    void aRefusalByTheRateOrByTheGlobalQuotaChargesNoQuota() {
        Rules rules = Rules.of("1/s, 5 per calendar day", "2 per calendar day");
        for (int i = 0; i < 4; i++) {
            node.passing(rules, 0, 3);
            node.time.advance(SECOND);
        }

        assertThat(node.available(Rules.of("5 per calendar day", "unlimited"), 0))
                .isEqualTo(3);
    }

    @Test
    void aCostAboveTheQuotaNeverFits() {
        LimitResult result =
                node.now(Rules.of("5 per calendar day", "unlimited").request(0, 6));

        assertThat(((Refusal) result).reason()).isEqualTo(Refusal.Reason.NEVER_FITS);
    }

    @Test
    void noWallClockEndsACountEarlyAndADriftingOneStartsNoExtraPeriod() {
        Limits quota = Rules.limits("1 per calendar day");
        Function<Duration, Limits> ahead = by -> quota.onCalendar(new WallTime(ZoneOffset.UTC, by.toNanos()));
        BucketState used = new Bucket(null, ahead.apply(Duration.ZERO), 0)
                .take(Op.Take.of(1))
                .state();
        long midnight = Duration.ofDays(1).toNanos();

        assertThat(new Bucket(used, ahead.apply(Duration.ofDays(40)), SECOND).nanosUntilFits(Op.Take.of(1)))
                .isEqualTo(midnight - SECOND);
        assertThat(new Bucket(used, ahead.apply(Duration.ofSeconds(-2)), midnight).nanosUntilFits(Op.Take.of(1)))
                .isEqualTo(2 * SECOND);
    }

    @Test
    void mergedCopiesKeepTheMoreUsedOfEachLimit() {
        Limits limits = Rules.limits("10/h, 100 per calendar day");
        BucketState earlyAndMany =
                new Bucket(null, limits, 0).take(Op.Take.of(9)).state();
        long later = Duration.ofHours(5).toNanos();
        BucketState lateAndFew =
                new Bucket(null, limits, later).take(Op.Take.of(2)).state();

        for (BucketState merged : List.of(earlyAndMany.merge(lateAndFew), lateAndFew.merge(earlyAndMany))) {
            Bucket bucket = new Bucket(merged, limits, later);
            assertThat(BucketUsage.of(bucket, limits, 0).used()).isEqualTo(2);
            assertThat(BucketUsage.of(bucket, limits, 1).used()).isEqualTo(9);
        }
    }
}
