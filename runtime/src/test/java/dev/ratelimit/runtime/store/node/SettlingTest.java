package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.store.OnStoreFailure;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tokens end up right when the store fails between a charge and its settlement, or answers too late. */
class SettlingTest {
    private static final Rules HUNDRED = Rules.of("100/h", "unlimited");

    private final Simulation cluster = new Simulation(1, 3);

    private Ticket charge(Rules rules, long cost) {
        return ((LimitResult.Admitted) cluster.call(0, List.of(rules.request(0, cost))))
                .tickets()
                .get(0);
    }

    /** As another node sees it, a second after the store has returned. */
    private long usedAfterRecovery() {
        cluster.recover();
        cluster.time.advance(SECOND);
        return cluster.used(1, HUNDRED, 0);
    }

    @ParameterizedTest
    @CsvSource({
        "UNUSABLE, 0",
        "UNUSABLE, 90",
        "LOSES_WRITES, 0",
        "LOSES_WRITES, 90",
        "LOSES_ANSWERS, 4",
        "LOSES_ANSWERS, 90",
        "FROZEN, 4",
        "FROZEN, 90"
    })
    void aSettlementDuringAnOutageCountsExactlyOnce(Simulation.Fault fault, long actual) {
        Ticket permit = charge(HUNDRED, 10);
        cluster.fail(fault);
        permit.settle(actual);
        cluster.time.advance(2 * SECOND);
        assertThat(usedAfterRecovery()).isEqualTo(actual);
    }

    @Test
    void settlementsThatSharedALostWriteOrWaitedBehindItAllCount() {
        List<Ticket> permits =
                Stream.generate(() -> charge(HUNDRED, 10)).limit(5).toList();
        permits.get(0).settle(11);
        permits.get(1).settle(12);
        permits.get(2).settle(3);
        cluster.fail(Simulation.Fault.LOSES_ANSWERS);
        cluster.time.advance(100 * MILLI);
        permits.get(3).settle(14);
        cluster.time.advance(SECOND);
        permits.get(4).settle(5);
        assertThat(usedAfterRecovery()).isEqualTo(11 + 12 + 3 + 14 + 5);
    }

    @Test
    void aCallThatGot503GetsBackTheTokenOfAWriteThatLandsLate() {
        cluster.fail(Simulation.Fault.FROZEN);
        assertThat(cluster.call(0, HUNDRED.whenStoreFails(OnStoreFailure.REJECT).call(0)))
                .isInstanceOf(LimitResult.Refused.class);
        assertThat(usedAfterRecovery()).isZero();
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, 10", "LOCAL, 0", "ALLOW, 10", "ALLOW, 0"})
    void aWriteThatLandsLateChargesWhatItsCallSettledAt(OnStoreFailure what, long actual) {
        cluster.fail(Simulation.Fault.FROZEN);
        charge(HUNDRED.whenStoreFails(what), 10).settle(actual);
        assertThat(usedAfterRecovery()).isEqualTo(actual);
    }

    @Test
    void onlySoManySettlementsAreKept() {
        Rules rules = Rules.of("100000/365d", "unlimited");
        List<Ticket> permits =
                Stream.generate(() -> charge(rules, 1)).limit(20_010).toList();
        cluster.fail(Simulation.Fault.UNUSABLE);
        permits.forEach(permit -> permit.settle(2));
        cluster.recover();
        cluster.time.advance(SECOND);
        assertThat(cluster.used(1, rules, 0)).isEqualTo(20_010 + 20_000);
    }

    @Test
    void aGiveBackThatWaitedForTheStoreDoesNotEraseWhatTheOutageSpent() {
        Ticket before = charge(HUNDRED, 50);
        cluster.fail(Simulation.Fault.UNUSABLE);
        before.settle(0);
        charge(HUNDRED, 30);
        assertThat(usedAfterRecovery()).isEqualTo(30);
    }

    @Test
    void aDebitThatWasAnsweredLateIsNotSentAgainAfterItsStampIsForgotten() {
        List<Ticket> others = Stream.generate(() -> (LimitResult.Admitted) cluster.call(1, HUNDRED.call(0)))
                .limit(9)
                .map(admitted -> admitted.tickets().get(0))
                .toList();
        Ticket permit = charge(HUNDRED, 1);
        cluster.fail(Simulation.Fault.FROZEN);
        permit.settle(30);
        cluster.time.advance(610 * MILLI);
        cluster.recover();
        for (Ticket other : others) {
            cluster.time.advance(3 * MILLI);
            other.settle(2);
        }
        assertThat(usedAfterRecovery()).isEqualTo(30 + 9 * 2);
    }
}
