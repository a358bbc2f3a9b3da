package dev.ratelimit.runtime.devui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.ratelimit.runtime.config.LimitSyntax;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulatorTest {

    private static Simulator.Run play(
            String perKey,
            String global,
            double user,
            double attack,
            boolean rotating,
            double reserve,
            Double... bursts) {
        return Simulator.play(Scenario.of(new Scenario.Form(
                perKey,
                global,
                user,
                attack,
                rotating ? Scenario.Accounts.ROTATING : Scenario.Accounts.ONE,
                false,
                reserve,
                60.0,
                20.0,
                List.of(bursts))));
    }

    @ParameterizedTest
    @CsvSource({"ONE, true, 0", "ROTATING, true, 0", "AGED, true, 0", "AGED, false, 0.5"})
    void fairUseStopsAgedAccountsAndAReserveDoesNot(Scenario.Accounts accounts, boolean fair, double lost) {
        Simulator.Run run = Simulator.play(Scenario.of(new Scenario.Form(
                "", "1157/s burst 5788", 289.0, 1736.0, accounts, fair, 20.0, 60.0, 20.0, List.of())));

        assertThat(List.of(run.predicted(), run.outcome()))
                .allSatisfy(figures ->
                        assertThat(figures.refusedShare().get(Actor.A)).isCloseTo(lost, within(0.03)));
        assertThat(run.outcome().firstRefusalSeconds())
                .isCloseTo(run.predicted().firstRefusalSeconds(), within(0.2));
    }

    @Test
    void aQuotaRunsOutAndCallsTakeNoSlotForLong() {
        Simulator.Run run = play("1 concurrent", "100 per calendar day", 5, 0, false, 0);

        assertThat(run.levels().get(run.levels().size() - 1).shared()).isEqualTo(1.0);
        assertThat(run.levels().get(50).shared())
                .isCloseTo(run.levels().get(50).predicted(), within(0.02))
                .isCloseTo(0.5, within(0.02));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # per key          | global            | rotating | reserve | first | user | attacker | wait
            ''                 | 1157/s burst 5788 | false    | 0       | 5.0   | 0.5  | 0.5      | 0
            ''                 | 1157/s queue 5788 | false    | 0       | 5.0   | 0.5  | 0.5      | 5
            400/s burst 2000   | ''                | false    | 0       | 1.5   | 0    | 0.77     | 0
            400/s queue 400    | ''                | false    | 0       | 0.3   | 0    | 0.77     | 1
            400/s burst 2000   | 1157/s burst 5788 | false    | 0       | 1.5   | 0    | 0.77     | 0
            400/s burst 2000   | 1157/s burst 5788 | true     | 0       | 5.0   | 0.5  | 0.5      | 0
            400/s burst 2000   | 1157/s burst 5788 | true     | 20      | 4.0   | 0    | 0.67     | 0
            400/s burst 2000   | ''                | true     | 0       |       | 0    | 0        | 0
            blocked            | ''                | true     | 0       | 0     | 1    | 1        | 0
            """)
    void predictionAndOutcomeGiveTheKnownFigures(
            String perKey,
            String global,
            boolean rotating,
            double reserve,
            Double first,
            double user,
            double attacker,
            double wait) {
        Simulator.Run run = play(perKey, global, 289, 1736, rotating, reserve);

        for (Figures figures : List.of(run.predicted(), run.outcome())) {
            if (first == null) {
                assertThat(figures.firstRefusalSeconds()).isNull();
            } else {
                assertThat(figures.firstRefusalSeconds()).isCloseTo(first, within(0.05));
            }
            assertThat(figures.refusedShare().get(Actor.A)).isCloseTo(user, within(0.04));
            assertThat(figures.refusedShare().get(Actor.B)).isCloseTo(user, within(0.04));
            assertThat(figures.refusedShare().get(Actor.ATTACKER)).isCloseTo(attacker, within(0.02));
            assertThat(figures.longestWaitSeconds()).isCloseTo(wait, within(0.05));
        }
        assertThat(run.outcome().admittedPerSecond()).isCloseTo(run.predicted().admittedPerSecond(), within(5.0));
        assertThat(run.levels())
                .filteredOn(levels -> levels.shared() != null)
                .allSatisfy(levels -> assertThat(levels.shared()).isCloseTo(levels.predicted(), within(0.01)));
    }

    @Test
    void aBurstOfTenPassesOnceOrLeavesOneByOne() {
        assertThat(play("", "2/s burst 10", 0, 0, false, 0, 1.0, 1.0).bursts())
                .containsExactly(
                        new Simulator.Burst(1, Collections.nCopies(10, 0.0), 0), new Simulator.Burst(1, List.of(), 10));
        assertThat(play("", "2/s queue 10", 0, 0, false, 0, 1.0).bursts().get(0).startSeconds())
                .containsExactly(0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "10/s burst 50|1157/s burst 5s",
                "5/15m|unlimited",
                "unlimited|5/s queue 10",
                "10/s, 10000/d|unlimited",
                "blocked|unlimited",
                "unlimited|100000000/s",
                "1/d|unlimited"
            })
    void anyPolicyStartsWithALoadThatCanBePlayedAndIsRefused(String perKey, String global) {
        Traffic traffic = Traffic.against(LimitSyntax.parse(perKey), LimitSyntax.parse(global));
        Simulator.Run run = Simulator.play(Scenario.of(new Scenario.Form(
                perKey,
                global,
                traffic.userRate(),
                traffic.attackRate(),
                Scenario.Accounts.ONE,
                false,
                0.0,
                60.0,
                traffic.seconds(),
                List.of())));

        assertThat(run.outcome().firstRefusalSeconds() == null)
                .as("too large a limit to reach")
                .isEqualTo(global.equals("100000000/s"));
    }

    @Test
    void badInputNamesItsCause() {
        assertThatThrownBy(() -> play("5/month", "", 1, 1, false, 0))
                .hasMessageStartingWith("Each caller's limit: '5/month' is not a limit");
        assertThatThrownBy(() -> play("", "1/s", 1, 100_000, false, 0)).hasMessageContaining("at most 500000 calls");
        assertThatThrownBy(() -> play("", "1/s", -1, 1, false, 0)).hasMessageStartingWith("Each user's rate");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "10/s burst 50, 10000/d | '' | 0",
                "'' | 10/s burst 50, 10000/d | 0",
                "'' | 1/s burst 138 | 0.49",
                "2 concurrent | 5 concurrent | 0"
            })
    void thePredictionAllowsForTheLengthOfTheRun(String perKey, String global, double lost) {
        Simulator.Run run = play(perKey, global, 0, 9, false, 0);

        assertThat(List.of(run.predicted(), run.outcome()))
                .allSatisfy(figures ->
                        assertThat(figures.refusedShare().get(Actor.ATTACKER)).isCloseTo(lost, within(0.06)));
        assertThat(run.levels().toString()).doesNotContain("NaN");
        assertThat(run.note() != null).isEqualTo(perKey.contains("concurrent"));
    }

    @Test
    void usersWhoWaitedInTheirOwnQueueAreRegularsOfFairUse() {
        Simulator.Run run = Simulator.play(Scenario.of(new Scenario.Form(
                "30/s queue 30",
                "100/s queue 100",
                25.0,
                500.0,
                Scenario.Accounts.ROTATING,
                true,
                0.0,
                60.0,
                20.0,
                List.of())));

        assertThat(run.outcome().refusedShare().get(Actor.A)).isLessThan(0.05);
    }
}
