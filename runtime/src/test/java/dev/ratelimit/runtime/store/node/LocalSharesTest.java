package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.limiter.Ticket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an application sees of local shares, on three simulated nodes. */
class LocalSharesTest {
    private static final Rules RULES = rules("10/s burst 600");

    private final ShareSimulation cluster = new ShareSimulation(1).start(3);

    private static Rules rules(String perKey) {
        return Rules.of("test", perKey, "unlimited", "local-shares=true");
    }

    @BeforeEach
    void waitForSharesOfASlowLimit() {
        cluster.time.advance(30 * SECOND);
    }

    private long passing(Rules rules, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> cluster.call(cluster.anyNode(), rules.request(0, 1)) instanceof LimitResult.Admitted)
                .count();
    }

    private Ticket fromShare(long cost) {
        long before = cluster.admittedLocally();
        Ticket permit = ((LimitResult.Admitted) cluster.call(cluster.nodes.get(0), RULES.request(0, cost)))
                .tickets()
                .get(0);
        assertThat(cluster.admittedLocally()).isEqualTo(before + 1);
        return permit;
    }

    private long used() {
        return cluster.apply(RULES, 0, new Op.Read()).levels().get(0).roundedUp();
    }

    @Test
    void aLightCallerNeedsNoMessageAndPeekIsExact() {
        assertThat(passing(RULES, 90)).isEqualTo(90);
        assertThat(List.of(cluster.store.writes, cluster.recallMessages)).containsOnly(0L);
        assertThat(List.of(used(), used(), used())).containsOnly(90L);
    }

    @ParameterizedTest
    @CsvSource({"600, 50", "600, 300", "100, 2000"})
    void aCallerWhoWasRecalledAndGoesOnLightlyReturnsToShares(int burst, long millisApart) {
        Rules rules = rules("100/s burst 500");
        passing(rules, burst);
        cluster.apply(rules, 0, new Op.Read());
        long writes = 0;
        for (int call = 0; call < 20_000 / millisApart; call++) {
            writes = call * millisApart <= 14_000 ? cluster.store.writes : writes;
            cluster.time.advance(millisApart * MILLI);
            assertThat(cluster.call(cluster.nodes.get(call % 3), rules.request(0, 1)))
                    .isInstanceOf(LimitResult.Admitted.class);
        }
        assertThat(cluster.store.writes).isEqualTo(writes);
    }

    @ParameterizedTest
    @CsvSource({"0%, 600, true", "20%, 480, false"})
    void aGlobalBucketHasSharesUnlessPartOfItIsReserved(String reserve, long passing, boolean shares) {
        Rules rules = Rules.of("test", "unlimited", "10/s burst 600", "local-shares=true", "reserve=" + reserve);

        assertThat(passing(rules, 650)).isBetween(passing, passing + 15);
        assertThat(cluster.admittedLocally() > 0).isEqualTo(shares);
    }

    @Test
    void whatSharesSpentCountsWhenTheClusterGrowsTooLargeForThem() {
        Rules rules = rules("14/m");
        assertThat(passing(rules, 3)).isEqualTo(3);
        assertThat(cluster.admittedLocally()).isPositive();
        cluster.join(true);
        cluster.time.advance(2 * SECOND);
        assertThat(passing(rules, 20)).isEqualTo(11);
    }

    @Test
    void manyCallsThatAreGivenBackAfterARecallLeaveNothingCharged() {
        List<Ticket> permits = Stream.generate(() -> fromShare(1)).limit(80).toList();
        used();
        cluster.time.advance(200 * MILLI);
        permits.forEach(permit -> permit.settle(0));
        cluster.time.advance(20 * MILLI);
        assertThat(used()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"false, 0", "false, 20", "false, 70", "false, 900", "true, 0", "true, 20", "true, 70"})
    void aSettlementCountsOnceWhetherOrNotTheShareHasBeenRecalled(boolean recalled, long actual) {
        Ticket permit = fromShare(50);
        if (recalled) {
            used();
        }
        permit.settle(actual);
        cluster.time.advance(20 * MILLI);
        assertThat(used()).isEqualTo(actual);
    }

    @Test
    void whatAShareSpentIsNotHandedOutAgainInAnOutage() {
        fromShare(90);
        ShareSimulation.Node node = cluster.nodes.get(0);
        cluster.cutOff(node, 60 * SECOND);

        // A third of the burst, less the ninety. A few tokens return while the first call waits.
        assertThat(IntStream.range(0, 30)
                        .filter(i -> cluster.call(node, RULES.request(0, 10)) instanceof LimitResult.Admitted)
                        .count())
                .isBetween(11L, 13L);
    }

    @Test
    void recordsGrowOnlyWithinTheirCommonRoom() {
        ShareSimulation small = new ShareSimulation(1);
        small.maxShares = 2;
        small.start(3).time.advance(30 * SECOND);

        for (int round = 1; round <= 2; round++) {
            for (int call = 0; call < 25; call++) {
                assertThat(small.call(small.nodes.get(0), RULES.request(0, 1)))
                        .isInstanceOf(LimitResult.Admitted.class);
                small.time.advance(2 * SECOND);
            }
            assertThat(small.admittedLocally()).isEqualTo(16L * round);
            small.time.advance(200 * SECOND);
        }
    }

    @Test
    void aRefusalWhileANodeIsMissingTellsWhenTheWholeLimitIsBack() {
        Rules daily = rules("1000/d");
        ShareSimulation.Node node = cluster.nodes.get(0);
        cluster.call(node, daily.request(0, 900));
        cluster.missing = 1;

        for (int storedThenRemembered = 0; storedThenRemembered < 2; storedThenRemembered++) {
            assertThat(((LimitResult.Refused) cluster.call(node, daily.request(0, 1))).retryAfterNanos())
                    .isEqualTo(60 * SECOND);
        }
        assertThat(((LimitResult.Refused) cluster.call(node, daily.request(0, 200))).retryAfterNanos())
                .isBetween(8600 * SECOND, 8640 * SECOND);
    }

    @Test
    void debtIsWaitedOutOnEveryNode() {
        fromShare(50).settle(2000);
        cluster.time.advance(135 * SECOND);
        assertThat(passing(RULES, 20)).isZero();
    }

    @Test
    void aResetForgetsWhatSharesSpentAndVoidsTheirGiveBacks() {
        Ticket before = fromShare(50);
        cluster.time.advance(MILLI);
        cluster.apply(RULES, 0, new Op.Reset());
        passing(RULES, 5);
        before.settle(0);
        cluster.time.advance(20 * MILLI);
        assertThat(used()).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(ints = {110, 30 * 86_400})
    void aPauseHoldsOnNodesThatJoinLaterAndHoldsNobodyElse(int seconds) {
        cluster.apply(RULES, 0, new Op.Pause(cluster.time.nanos() + seconds * SECOND));
        for (int i = 0; i < 3; i++) {
            cluster.join(true);
            cluster.time.advance(5 * SECOND);
            cluster.crash(cluster.nodes.get(i));
        }
        cluster.time.advance(40 * SECOND);
        assertThat(passing(RULES, 20)).isZero();
        assertThat(cluster.admittedLocally()).isZero();
        cluster.call(cluster.anyNode(), RULES.request(1, 1));
        assertThat(cluster.admittedLocally()).isOne();
    }

    @Test
    void whatSharesSpentCarriesOverToAnotherPlanUpToHalfOfItsBurst() {
        assertThat(passing(RULES, 90)).isEqualTo(90);
        assertThat(passing(rules("2/s burst 100"), 200)).isBetween(10L, 10L + 50);
    }

    @Test
    void recallsOfManyCallersShareTheirMessages() {
        List<CompletableFuture<LimitResult>> calls = IntStream.range(0, 1000)
                .mapToObj(caller ->
                        cluster.nodes.get(0).limiter.acquire(List.of(RULES.request(caller, 200)), Origin.NOWHERE))
                .toList();
        cluster.time.advance(SECOND);
        assertThat(calls).allMatch(call -> call.getNow(null) instanceof LimitResult.Admitted);
        assertThat(cluster.nodes.get(0).shares.recalls()).isEqualTo(1000);
        assertThat(cluster.recallMessages).isEqualTo(3 * 2);
    }

    @Test
    void whileOneMemberHasNoSharesNobodyUsesThem() {
        ShareSimulation.Node without = cluster.join(false);
        cluster.time.advance(10 * MILLI);
        assertThat(passing(RULES, 650)).isBetween(600L, 610L);
        assertThat(cluster.admittedLocally()).isZero();

        cluster.crash(without);
        cluster.time.advance(70 * SECOND);
        fromShare(1);
    }

    @Test
    void recordsAreKeptUntilTheyNoLongerMatter() {
        fromShare(1);
        cluster.time.advance(115 * SECOND);
        assertThat(cluster.nodes.get(0).client.size()).isOne();

        cluster.time.advance(10 * SECOND);
        assertThat(cluster.nodes.get(0).client.size()).isZero();
    }

    @Test
    void aNodeThatStartsJustAfterAnotherHasGoneCountsThatOnesShare() {
        fromShare(90);
        cluster.crash(cluster.nodes.get(0));
        cluster.time.advance(100 * MILLI);
        ShareSimulation.Node joined = cluster.join(true);
        cluster.time.advance(100 * MILLI);

        assertThat(cluster.call(joined, RULES.request(0, 520))).isInstanceOf(LimitResult.Refused.class);
    }

    @Test
    void aPauseFromCodeThatDoesNotKnowThePlanStopsItsSharesAndKeepsTheirUses() {
        assertThat(passing(RULES, 200)).isEqualTo(200);
        cluster.apply(rules("5/d"), 0, new Op.Pause(cluster.time.nanos() + SECOND));
        cluster.time.advance(10 * MILLI);
        assertThat(passing(RULES, 3)).isZero();

        cluster.time.advance(SECOND);
        assertThat(used()).isBetween(185L, 200L);
    }

    @Test
    void aFloodOfNewKeysLeavesRegularCallersTheirShares() {
        ShareSimulation small = new ShareSimulation(1);
        small.maxShares = 50;
        ShareSimulation.Node node = small.start(3).nodes.get(0);
        Rules rules = rules("100/s burst 500");
        LongStream.range(0, 20).forEach(regular -> small.call(node, rules.request(regular, 1)));

        LongStream.range(100, 40_000).forEach(key -> {
            node.limiter.acquire(List.of(rules.request(key, 1)), Origin.NOWHERE);
            small.time.advance(MILLI / 20);
        });
        long before = small.admittedLocally();
        LongStream.range(0, 20).forEach(regular -> small.call(node, rules.request(regular, 1)));

        assertThat(small.store.writes).isGreaterThan(39_000);
        assertThat(small.admittedLocally()).isEqualTo(before + 20);
    }

    @Test
    void aNodeThatUsesNoSharesStillRecallsThoseOfOthers() {
        fromShare(90);
        ShareSimulation.Node without = cluster.join(false);
        cluster.time.advance(100 * MILLI);

        Rules off = Rules.of("test", "10/s burst 600", "unlimited", "local-shares=false");
        assertThat(cluster.call(without, off.request(0, 520))).isInstanceOf(LimitResult.Refused.class);
    }

    @Test
    void afterALimitIsLoweredTheStoreSaysWhatIsLeft() {
        cluster.nodes.forEach(node -> cluster.call(node, RULES.request(0, 30)));

        assertThat(passing(rules("1/s burst 60"), 1)).isZero();
    }
}
