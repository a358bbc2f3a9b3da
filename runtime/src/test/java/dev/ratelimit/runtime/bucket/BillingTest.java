package dev.ratelimit.runtime.bucket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.codec.Codec;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arithmetic of a quota that is billed. Every state is stored as bytes, and the time counts from 1970. */
class BillingTest {
    private static final Limits MONTHLY = Rules.limits("1000 per calendar month");

    private BucketState state;
    private long now;
    private long stamp;

    private void at(String time) {
        now = TimeUnit.SECONDS.toNanos(Instant.parse(time).getEpochSecond());
    }

    private Write.Result write(Limits limits, Op op) {
        Write write = new Write(
                limits, now, ++stamp, false, List.of(op), new OpenCalls.Report(1, now, InProgress.NONE), 2, 1);
        Write.Result result = Codec.decodeWrite(Codec.encode(write)).applyTo(state);
        state = result.mustStore() ? Codec.decodeState(Codec.encode(result.state())) : state;
        return result;
    }

    private Decision take(Limits limits, long cost) {
        return write(limits, Op.Take.of(cost)).decisions().get(0);
    }

    private QuotaUsage usage(Limits limits) {
        return QuotaUsage.of(write(limits, new Op.Read()).state(), limits).get(0);
    }

    private static Limits renewing(String from) {
        return MONTHLY.renewingFrom(Instant.parse(from));
    }

    private static Op grant(long id, long tokens) {
        return new Op.Grant(new QuotaMarks.Mark(id, tokens, 1));
    }

    @ParameterizedTest
    @CsvSource({"400, 0", "400, 7", "2, 0", "2, 7"})
    void aLateSettlementCorrectsThePeriodThatWasCharged(long actual, long usedSince) {
        at("2027-01-31T23:59:59Z");
        Decision.Granted call = (Decision.Granted) take(MONTHLY, 10);
        at("2027-02-01T00:00:59Z");
        write(MONTHLY, new Op.Debit(usedSince));

        write(MONTHLY, Op.Settlement.of(call, actual - 10));

        assertThat(usage(MONTHLY))
                .extracting(QuotaUsage::previousUsed, QuotaUsage::used)
                .containsExactly(actual, usedSince);
    }

    @Test
    void thePeriodBeforeIsKeptThroughThisOneAndThroughAReset() {
        at("2027-01-05T00:00:00Z");
        take(MONTHLY, 30);
        at("2027-02-28T23:00:00Z");
        assertThat(state.holdsQuota(now)).isTrue();
        take(MONTHLY, 4);
        write(MONTHLY, grant(1, 50));
        BucketState oldFile = state;
        write(MONTHLY, new Op.Reset());
        state = state.merge(oldFile);
        assertThat(usage(MONTHLY))
                .extracting(QuotaUsage::previousUsed, QuotaUsage::used, QuotaUsage::granted)
                .containsExactly(30L, 0L, 50L);

        at("2027-03-01T00:00:00Z");
        assertThat(usage(MONTHLY).previousUsed()).isZero();
    }

    @Test
    void whatWasAdmittedInAnOutageOverMidnightCountsInBothPeriods() {
        at("2027-01-31T23:59:00Z");
        Bucket alone = new Bucket(null, MONTHLY, now);
        alone.debit(5);
        at("2027-02-01T00:01:00Z");
        alone = new Bucket(alone.state(), MONTHLY, now);
        alone.debit(2);

        for (int repeat = 0; repeat < 2; repeat++) {
            write(MONTHLY, new Op.Add(alone.newest(7, MONTHLY), 99));
        }

        assertThat(usage(MONTHLY))
                .extracting(QuotaUsage::previousUsed, QuotaUsage::used)
                .containsExactly(5L, 2L);
    }

    @ParameterizedTest
    @CsvSource({"2020-03-20T09:00:00Z, 2027-01-20T09:00:00Z", "2020-03-05T09:00:00Z, 2027-02-05T09:00:00Z"})
    void aNewRenewalDateKeepsWhatWasUsedUntilItFirstComes(String renewsFrom, String comes) {
        at("2027-01-10T00:00:00Z");
        take(MONTHLY, 600);
        at(comes);
        now -= 1;
        assertThat(usage(renewing(renewsFrom)))
                .extracting(QuotaUsage::used, QuotaUsage::periodStart)
                .containsExactly(600L, Instant.parse("2027-01-01T00:00:00Z"));

        now += 1;
        take(renewing(renewsFrom), 1);
        assertThat(usage(MONTHLY))
                .as("to code that does not know the date")
                .extracting(QuotaUsage::used, QuotaUsage::previousUsed, QuotaUsage::periodStart)
                .containsExactly(1L, 600L, Instant.parse(comes));
    }

    @Test
    void aNewRenewalDateDoesNotReopenAPeriodThatWasReadAsEnded() {
        at("2027-02-10T00:00:00Z");
        take(renewing("2026-05-15T00:00:00Z"), 600);
        at("2027-02-15T01:00:00Z");
        assertThat(usage(renewing("2026-05-15T00:00:00Z")).previousUsed()).isEqualTo(600);

        at("2027-02-18T01:00:00Z");
        assertThat(usage(renewing("2027-02-18T00:00:00Z")))
                .extracting(QuotaUsage::used, QuotaUsage::previousUsed)
                .containsExactly(0L, 0L);
        assertThat(usage(renewing("2027-01-25T00:00:00Z")))
                .extracting(QuotaUsage::used, QuotaUsage::previousUsed, QuotaUsage::periodStart)
                .containsExactly(0L, 600L, Instant.parse("2027-02-15T00:00:00Z"));
    }

    @Test
    void aWriteWithTheOldRenewalDateDoesNotReopenThePeriodThatTheNewOneHasEnded() {
        Limits before = renewing("2026-05-05T00:00:00Z");
        Limits since = renewing("2027-01-20T00:00:00Z");
        at("2027-01-10T00:00:00Z");
        take(before, 1000);
        at("2027-01-20T01:00:00Z");
        assertThat(usage(since).previousUsed()).isEqualTo(1000);

        take(before, 1);
        take(since, 1);

        assertThat(usage(since))
                .extracting(QuotaUsage::used, QuotaUsage::previousUsed)
                .containsExactly(2L, 1000L);
    }

    @Test
    void aCopyFromANodeWithATimeOfItsOwnLeavesBothPeriodsAsTheyAre() {
        at("2026-12-20T00:00:00Z");
        take(MONTHLY, 30);
        at("2027-01-10T00:00:00Z");
        take(MONTHLY, 4);

        state = state.merge(state.restored(-TimeUnit.DAYS.toNanos(3), now));

        assertThat(usage(MONTHLY))
                .extracting(QuotaUsage::used, QuotaUsage::previousUsed)
                .containsExactly(4L, 30L);
    }

    @Test
    void aCallSettlesBelowItsEstimateAfterAnUnlock() {
        at("2027-01-10T00:00:00Z");
        Decision.Granted call = (Decision.Granted) take(MONTHLY, 400);
        at("2027-01-10T00:00:05Z");
        write(MONTHLY, new Op.Unlock());

        write(MONTHLY, Op.Settlement.of(call, -390));

        assertThat(usage(MONTHLY).used()).isEqualTo(10);
    }

    @Test
    void aGrantThatMetAnotherQuotaCanBeRepeatedForTheRightOne() {
        at("2027-01-10T00:00:00Z");
        write(Rules.limits("100 per calendar day"), grant(7, 500));
        write(MONTHLY, grant(7, 500));

        assertThat(usage(MONTHLY).granted()).isEqualTo(500);
    }

    @Test
    void aCallWithoutADateKeepsTheCallersPeriods() {
        at("2027-01-20T00:00:00Z");
        take(renewing("2026-05-15T12:00:00Z"), 10);
        at("2027-02-16T00:00:00Z");
        take(MONTHLY, 1);

        assertThat(usage(MONTHLY))
                .extracting(QuotaUsage::periodStart, QuotaUsage::previousUsed)
                .containsExactly(Instant.parse("2027-02-15T12:00:00Z"), 10L);
    }

    @Test
    void aGrantCountsOnceInItsPeriodAndFitsACostAboveTheQuota() {
        at("2027-01-31T00:00:00Z");
        write(MONTHLY, grant(7, 500));
        write(MONTHLY, grant(7, 500));
        assertThat(take(MONTHLY, 1501)).isInstanceOf(Decision.Refused.class);
        assertThat(take(MONTHLY, 1500)).isInstanceOf(Decision.Granted.class);

        at("2027-02-01T00:00:00Z");
        write(MONTHLY, grant(7, 500));
        assertThat(usage(MONTHLY).granted()).isZero();
    }

    @Test
    void copiesThatGrewApartKeepEachOthersGrants() {
        at("2027-01-10T00:00:00Z");
        write(MONTHLY, grant(1, 5));
        BucketState before = state;
        BucketState oneSide = write(MONTHLY, grant(2, 20)).state();
        state = before;
        state = write(MONTHLY, grant(3, 100)).state().merge(oneSide);

        assertThat(usage(MONTHLY).granted()).isEqualTo(125);
    }

    @Test
    void aCountOfTheLastReleaseLearnsItsPeriod() {
        at("2027-02-01T00:00:00Z");
        long end = now;
        at("2027-01-10T00:00:00Z");
        state = new BucketState(
                now,
                now,
                List.of(),
                new History(now, 0, List.of(), 0),
                new QuotaCounts(List.of(new QuotaCount(CalendarQuota.Unit.MONTH, end, 40))),
                OpenCalls.NONE);
        take(MONTHLY, 2);

        assertThat(usage(MONTHLY))
                .extracting(QuotaUsage::used, QuotaUsage::periodStart)
                .containsExactly(42L, Instant.parse("2027-01-01T00:00:00Z"));
    }
}
