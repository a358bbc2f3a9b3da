package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults that other limiters have shipped. */
class LimiterTest {

    private static final long MINUTE = 60 * SECOND;

    private final OneNode node = new OneNode();

    private static Rules perKey(String limits) {
        return Rules.of(limits, "unlimited");
    }

    @Test
    void oneCallersExcessDoesNotDrainTheGlobalBucket() {
        Rules rules = Rules.of("1/h", "10/h");
        assertThat(node.passing(rules, 0, 20)).isEqualTo(1);
        assertThat(IntStream.rangeClosed(1, 9)).allMatch(caller -> node.passes(rules, caller));
    }

    @Test
    void aCallerRefusedByTheGlobalBucketKeepsItsTokenAndMakesNoBucket() {
        Rules rules = Rules.of("1/h", "1/h");
        node.passes(rules, 0);
        assertThat(IntStream.rangeClosed(1, 50)).noneMatch(caller -> node.passes(rules, caller));
        assertThat(node.store.status().keys()).isOne();
        assertThat(node.available(rules, 1)).isEqualTo(1);
    }

    @Test
    void aHugeCountOverALongPeriodIsExact() {
        Rules rules = perKey("1000000000/30d");
        node.permit(rules.request(0, 1_000_000_000));
        node.time.advance(24 * 60 * MINUTE);
        assertThat(node.available(rules, 0)).isEqualTo(33_333_333);
    }

    @Test
    void pollingLosesNoFraction() {
        Rules rules = perKey("3/s");
        node.passing(rules, 0, 3);
        int admitted = 0;
        for (int i = 0; i < 1_000_000; i++) {
            node.time.advance(MILLI);
            admitted += node.passes(rules, 0) ? 1 : 0;
        }
        assertThat(admitted).isEqualTo(3000);
    }

    @ParameterizedTest
    @CsvSource({"1/10s, 200, 9800", "2/s burst 1, 0, 500"})
    void retryAfterIsExact(String limit, long laterMillis, long waitMillis) {
        Rules rules = perKey(limit);
        node.passes(rules, 0);
        node.time.advance(laterMillis * MILLI);
        LimitResult.Refused refused = (LimitResult.Refused) node.now(rules.request(0, 1));
        assertThat(refused.retryAfterNanos()).isEqualTo(waitMillis * MILLI);
        node.time.advance(waitMillis * MILLI - 1);
        assertThat(node.passes(rules, 0)).isFalse();
        node.time.advance(1);
        assertThat(node.passes(rules, 0)).isTrue();
    }

    @Test
    void retryAfterCoversEveryBucketOfTheCall() {
        Rules rules = Rules.of("1/s", "1/h");
        node.passes(rules, 0);
        assertThat(node.retryAfter(rules.request(0, 1))).isEqualTo(60 * MINUTE);
    }

    @Test
    void anEntryIsSweptOnlyOnceItsBucketIsFull() {
        Rules rules = perKey("1/m burst 100");
        node.passing(rules, 0, 100);
        node.time.advance(10 * MINUTE);
        node.store.sweep();
        assertThat(node.available(rules, 0)).isEqualTo(10);
        node.time.advance(91 * MINUTE);
        node.store.sweep();
        assertThat(node.store.status().keys()).isZero();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"100/h|10|10/h|0", "2/h|2|100/h|98", "100/h|10|100/d|90", "20/s, 100/d|20|200/d|180"})
    void usedTokensCarryOverToANewLimit(String before, int used, String after, long left) {
        node.passing(perKey(before), 0, used);
        assertThat(node.available(perKey(after), 0)).isEqualTo(left);
    }

    @Test
    void aDailyCountSurvivesTheLossOfItsNeighbour() {
        node.passing(perKey("20/s, 100/d"), 0, 20);
        node.time.advance(5 * SECOND);
        node.passing(perKey("20/s, 100/d"), 0, 1);
        assertThat(node.available(perKey("200/d"), 0)).isEqualTo(179);
    }

    @Test
    void settlingAboveTheEstimateLeavesDebtOnce() {
        Rules rules = perKey("100/m");
        Ticket permit = node.permit(rules.request(0, 60));
        assertThat(IntStream.range(0, 4).mapToObj(i -> node.now(rules.request(0, 60))))
                .allMatch(LimitResult.Refused.class::isInstance);
        permit.settle(175);
        permit.settle(0);
        assertThat(node.retryAfter(rules.request(0, 60))).isEqualTo(81 * SECOND);
    }

    @Test
    void tokensThatHaveLeakedAreNotGivenBack() {
        Rules rules = perKey("1/s burst 10");
        Ticket early = node.permit(rules.request(0, 10));
        node.time.advance(8 * SECOND);
        node.permit(rules.request(0, 8));
        early.settle(0);
        assertThat(node.available(rules, 0)).isEqualTo(2);
    }

    @Test
    void tokensBehindOthersComeBackWhole() {
        Rules rules = perKey("1/s burst 10");
        node.permit(rules.request(0, 6));
        Ticket late = node.permit(rules.request(0, 4));
        node.time.advance(5 * SECOND);
        late.settle(0);
        assertThat(node.available(rules, 0)).isEqualTo(9);
    }

    @ParameterizedTest
    @CsvSource({
        "10/s, 11, NEVER_FITS",
        "5/s queue 4, 6, NEVER_FITS",
        "5/s queue 1s, 7, NEVER_FITS",
        "blocked, 1, BLOCKED"
    })
    void neverIsToldApartFromLater(String limit, long cost, Refusal.Reason cause) {
        LimitResult.Refused refused =
                (LimitResult.Refused) node.now(perKey(limit).request(0, cost));
        assertThat(refused.reason()).isEqualTo(cause);
        assertThat(refused.retryAfterNanos()).isZero();
    }

    @Test
    void threadsOnOneNodeAreExactToTheToken() {
        Rules rules = Rules.of("700/d", "2000/d");
        assertThat(IntStream.range(0, 20_000)
                        .parallel()
                        .filter(i -> node.passes(rules, i % 4))
                        .count())
                .isEqualTo(2000);
    }
}
