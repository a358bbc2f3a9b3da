package dev.ratelimit.runtime.limiter.fair;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HexFormat;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Two users at a quarter of the rate each, and an attacker at one and a half times the rate. */
class FairUseTest {
    private static final int USERS = 578;
    private static final int ATTACK = 1736;

    static Stream<Arguments> scenes() {
        return Stream.of(Traffic.Balancing.values())
                .flatMap(balancing ->
                        Stream.of(1, Traffic.ROTATING, 200).map(accounts -> Arguments.of(balancing, accounts)));
    }

    /** Only the 200 accounts are quietly active before. */
    private static Traffic.Group attack(Traffic traffic, int accounts, int from, int until) {
        traffic.measureFrom(from);
        Traffic.Group attacker = traffic.group(accounts).sends(ATTACK, from, until);
        if (accounts == 200) {
            attacker.sends(100, 0, from);
        }
        return traffic.group(2).sendsForLong(USERS, until);
    }

    @ParameterizedTest
    @MethodSource("scenes")
    void afterTenCalmMinutesTheUsersLoseNothingAndTheRateIsUsedWithinTheBound(
            Traffic.Balancing balancing, int accounts) {
        Traffic traffic = new Traffic(Traffic.FAIR, balancing);
        Traffic.Group users = attack(traffic, accounts, 600, 630);

        traffic.runUntil(610);
        long before = traffic.all.total();
        traffic.runUntil(630);

        assertThat(users.percentLost()).isLessThan(0.1);
        assertThat(traffic.all.total() - before).isGreaterThan(20L * Traffic.RATE * 98 / 100);
        assertThat(traffic.all.excess(Traffic.FAIR.policy().globalLimits().get(0), 2 * MILLI))
                .isZero();
    }

    @ParameterizedTest
    @MethodSource("scenes")
    void halfAMinuteOfCalmIsEnough(Traffic.Balancing balancing, int accounts) {
        Traffic traffic = new Traffic(Traffic.FAIR, balancing);
        Traffic.Group users = attack(traffic, accounts, 30, 60);

        traffic.runUntil(60);

        assertThat(users.percentLost()).isLessThan(1);
    }

    @Test
    void halfAMinuteIsEnoughOnAServiceThatHasRunForLong() {
        Traffic traffic = new Traffic(Traffic.FAIR, Traffic.Balancing.ONE_NODE);
        traffic.group(20).sends(10, 0, 1000);
        Traffic.Group users = traffic.group(2).sends(USERS, 900, 1000);
        traffic.group(Traffic.ROTATING).sends(ATTACK, 930, 1000);

        traffic.runUntil(1000);

        assertThat(users.percentLost()).isLessThan(1);
    }

    @ParameterizedTest
    @EnumSource(Traffic.Balancing.class)
    void lightNewcomersGetPastAFlooderWhoHasBeenAtItForTenMinutes(Traffic.Balancing balancing) {
        Traffic traffic = new Traffic(Traffic.FAIR, balancing);
        traffic.measureFrom(600);
        traffic.group(1).sendsForLong(ATTACK, 630);
        Traffic.Group newcomers = traffic.group(100).sends(500, 600, 630);

        traffic.runUntil(630);

        assertThat(newcomers.percentLost()).isLessThan(0.1);
    }

    @ParameterizedTest
    @EnumSource(names = {"ROUND_ROBIN", "STICKY"})
    void regularsOutlastARollingRestartAndAMoveDuringTheAttack(Traffic.Balancing balancing) {
        Traffic traffic = new Traffic(Traffic.FAIR, balancing);
        Traffic.Group users = attack(traffic, Traffic.ROTATING, 40, 80);
        for (int node = 0; node < 3; node++) {
            traffic.runUntil(50 + 5 * node);
            traffic.restart(node);
            traffic.shift++;
        }

        traffic.runUntil(80);

        assertThat(users.percentLost()).isLessThan(1);
    }

    @Test
    void aLoneNodeThatRestartsDuringTheAttackTreatsAllAlike() {
        Traffic traffic = new Traffic(Traffic.FAIR, Traffic.Balancing.ONE_NODE);
        Traffic.Group users = attack(traffic, Traffic.ROTATING, 40, 100);
        traffic.runUntil(50);
        traffic.restart(0);
        traffic.measureFrom(50);

        traffic.runUntil(100);

        assertThat(users.percentLost()).isLessThan(50);
    }

    @Test
    void nothingIsRefusedWhileAFifthOfTheBucketIsLeft() {
        OneNode node = new OneNode();
        Rules rules = Rules.of("test", "unlimited", "100/s burst 1000", "fair=true");

        assertThat(IntStream.range(0, 1000).filter(i -> node.passes(rules, 0))).hasSize(800);
        assertThat(IntStream.range(1, 1000).filter(caller -> node.passes(rules, caller)))
                .hasSize(70);
        FairUse fair = node.limiter.fair().of(rules.policy().globalKey());
        assertThat(Stream.of(Tier.values()).map(fair::refused)).containsExactly(0L, 0L, 0L, 929L, 200L);
    }

    @Test
    void aLargeCostIsNotRefusedWhileAFifthIsLeft() {
        OneNode node = new OneNode();
        Rules rules = Rules.of("test", "unlimited", "100000/m", "fair=true");

        assertThat(Stream.of(55_000, 24_000, 20_000)
                        .map(cost -> node.now(rules.request(cost, cost)) instanceof LimitResult.Admitted))
                .containsExactly(true, true, true);
        assertThat(node.now(rules.request(1, 500))).isInstanceOf(LimitResult.Refused.class);
    }

    @Test
    void newKeysPushNoRegularOutEvenInCalmTimes() {
        Traffic traffic = new Traffic(Traffic.FAIR, Traffic.Balancing.ONE_NODE);
        Traffic.Group occasional = traffic.group(500).sends(25, 0, 500);
        traffic.group(Traffic.ROTATING).sends(1000, 200, 400).sends(ATTACK, 400, 500);
        traffic.measureFrom(400);

        traffic.runUntil(500);

        assertThat(traffic.nodes
                        .get(0)
                        .fair()
                        .of(Traffic.FAIR.policy().globalKey())
                        .regulars())
                .isBetween(490, 500);
        assertThat(occasional.percentLost()).isLessThan(1);
    }

    @Test
    void theRegularsAreBoundedAndTheBusiestStay() {
        OneNode node = new OneNode();
        Rules rules = Rules.of("test", "unlimited", "100000/s", "fair=true");
        for (int second = 0; second < 60; second++) {
            node.passes(rules, 0);
            for (int i = 0; i < 2000; i++) {
                node.passes(rules, 1 + second / 10 * 10_000 + second % 5 * 2000 + i);
            }
            node.time.advance(SECOND);
        }

        FairUse fair = node.limiter.fair().of(rules.policy().globalKey());
        assertThat(fair.regulars()).isBetween(2000, 5000);
        assertThat(fair.usualRates(1)).containsOnlyKeys(rules.key(0));
    }

    @Test
    void goldenMessage() {
        FairPolicies policies = new OneNode().limiter.fair();
        String head =
                "01" + "0000000000000001" + "0000000000000003" + "00000001" + "0000000000000005" + "0000000000000006";

        policies.mergeRegulars(HexFormat.of().parseHex("02ff"));
        policies.mergeRegulars(HexFormat.of().parseHex(head + "41200000"));
        assertThat(policies.encodeRegulars()).as("with no calls").isEmpty();
        policies.of(new BucketKey(1, 3)).rank(new BucketKey(7, 8), 1, 100, 0);

        assertThat(HexFormat.of().formatHex(policies.encodeRegulars()))
                .as("10 a second, less 1.7%")
                .startsWith(head + "411d");
    }

    @ParameterizedTest
    @CsvSource({
        "unlimited, known-after=1m, to a rate",
        "5 concurrent, known-after=1m, to a rate",
        "5/s, reserve=20%, takes the place of a reserve"
    })
    void itNeedsAGlobalRateAndNoReserve(String global, String other, String hint) {
        assertThatThrownBy(() -> Rules.of("api", "1/s", global, "fair=true", other))
                .hasMessageContaining("policies.api.fair")
                .hasMessageContaining(hint);
    }
}
