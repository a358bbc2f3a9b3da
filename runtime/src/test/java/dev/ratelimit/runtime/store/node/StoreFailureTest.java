package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.Admissions;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.SavableWrites;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreFailureTest {

    private final Simulation cluster = new Simulation(1, 3);

    private long passing(int node, Rules rules, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> cluster.call(node, rules.call(0)) instanceof LimitResult.Admitted)
                .count();
    }

    @Test
    void theTimeoutCoversAllBucketsOfACallAndLaterCallsDoNotWait() {
        Rules rules = Rules.of("30/h", "300/h");
        cluster.owners = 1;
        cluster.fail(Simulation.Fault.LOSES_WRITES);
        assertThat(cluster.call(0, rules.call(0))).isInstanceOf(LimitResult.Admitted.class);
        assertThat(cluster.time.nanos()).isBetween(500 * MILLI, 520 * MILLI);
        assertThat(cluster.nodes.get(0).acquire(rules.call(1), Origin.NOWHERE)).isDone();
        assertThat(cluster.clients.get(0).status().failing()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, 30/h, 10", "LOCAL, 2/h, 1", "ALLOW, 30/h, 40", "REJECT, 30/h, 0"})
    void eachPolicyDoesWhatItWasTold(OnStoreFailure what, String limit, long passing) {
        cluster.fail(Simulation.Fault.UNUSABLE);
        assertThat(passing(0, Rules.of(limit, "unlimited").whenStoreFails(what), 40))
                .isEqualTo(passing);
        assertThat(cluster.writes).isZero();
    }

    @Test
    void whatANodeOwesToAQuotaCanBeSavedAndSentByItsNextRun() {
        Rules rules = Rules.of("api", "30 per calendar month", "unlimited", "refund-on=5xx");
        List<Ticket> tickets = Stream.generate(() -> cluster.call(0, List.of(rules.request(0, 10))))
                .limit(3)
                .map(result -> ((LimitResult.Admitted) result).tickets().get(0))
                .toList();
        cluster.fail(Simulation.Fault.UNUSABLE);
        tickets.get(0).endWith(500);
        tickets.get(1).settle(7);
        cluster.time.advance(5 * SECOND);
        List<SavableWrites.Unsent> saved = cluster.clients.get(0).unsentWrites().unsent();

        Simulation next = new Simulation(1, 3);
        next.call(0, List.of(rules.request(0, 30)));
        next.time.advance(cluster.time.nanos());
        next.clients.get(0).unsentWrites().restoreUnsent(saved);
        next.time.advance(5 * SECOND);

        assertThat(Stream.generate(() -> next.call(1, rules.call(0)))
                        .limit(20)
                        .filter(LimitResult.Admitted.class::isInstance))
                .hasSize(13);
    }

    @Test
    void aChangeOfPlanInAnOutageLeavesEachCallOnItsOwnQuota() {
        Rules monthly = Rules.of("30 per calendar month", "unlimited");
        Rules daily = Rules.of("30 per calendar day", "unlimited");
        cluster.fail(Simulation.Fault.UNUSABLE);
        assertThat(List.of(passing(0, monthly, 4), passing(0, daily, 2))).containsExactly(4L, 2L);
        cluster.recover();
        cluster.time.advance(5 * SECOND);

        assertThat(List.of(passing(1, monthly, 30), passing(1, daily, 30))).containsExactly(26L, 28L);
    }

    @Test
    void aDrainedCallerGetsNoFreshShare() {
        Rules rules = Rules.of("30/h", "unlimited");
        assertThat(passing(0, rules, 31)).isEqualTo(30);
        cluster.time.advance(10 * SECOND);
        cluster.fail(Simulation.Fault.LOSES_WRITES);
        assertThat(passing(0, rules, 10)).isZero();
    }

    @Test
    void theStoreIsUsedAgainByItselfAndLearnsWhatWasSpent() {
        Rules rules = Rules.of("30/h", "unlimited");
        cluster.fail(Simulation.Fault.LOSES_WRITES);
        assertThat(passing(0, rules, 4)).isEqualTo(4);
        cluster.recover();
        cluster.time.advance(SECOND);
        assertThat(cluster.clients.get(0).status().failing()).isFalse();
        assertThat(passing(1, rules, 30)).isEqualTo(26);
    }

    @ParameterizedTest
    @CsvSource({"LOSES_WRITES, 7000", "FROZEN, 7000", "SILENT, 7000", "SILENT, 200", "UNUSABLE, 7000", "UNUSABLE, 200"})
    void aBusyBucketKeepsItsBoundThroughAnOutage(Simulation.Fault fault, long millis) {
        Rules rules = Rules.of("unlimited", "300/s burst 600");
        Admissions admitted = new Admissions();
        cluster.offer(
                0,
                20 * SECOND,
                900,
                node -> node.acquire(rules.call(0), Origin.NOWHERE)
                        .thenAccept(outcome ->
                                admitted.add(cluster.time.nanos(), outcome instanceof LimitResult.Admitted ? 1 : 0)));
        cluster.time.at(5 * SECOND, () -> cluster.fail(fault));
        cluster.time.at(5 * SECOND + millis * MILLI, cluster::recover);

        cluster.time.runUntil(21 * SECOND);

        assertThat(admitted.excess(Rules.limits("300/s burst 600").get(0), 2 * MILLI))
                .isLessThanOrEqualTo(3);
        assertThat(admitted.total()).isGreaterThan(6600 * 98 / 100);
    }

    @ParameterizedTest
    @CsvSource({
        "LOSES_WRITES, 30/d, unlimited",
        "FROZEN, 30/d, unlimited",
        "SILENT, unlimited, 30/d",
        "UNUSABLE, unlimited, 30/d"
    })
    void whatTheNodesAdmittedIsAddedUp(Simulation.Fault fault, String perKey, String global) {
        Rules rules = Rules.of(perKey, global);
        cluster.fail(fault);
        assertThat(List.of(passing(0, rules, 15), passing(1, rules, 4), passing(2, rules, 2)))
                .containsExactly(10L, 4L, 2L);

        cluster.recover();
        cluster.time.advance(SECOND);

        assertThat(passing(0, rules, 30)).isEqualTo(30 - 16);
    }

    @Test
    void eachLimitOfALineIsChargedWhatHasNotLeakedFromIt() {
        Rules rules = Rules.of("30/s, 3000/d", "unlimited");
        cluster.fail(Simulation.Fault.UNUSABLE);
        for (int second = 0; second < 10; second++) {
            assertThat(passing(0, rules, 5) + passing(1, rules, 5)).isEqualTo(10);
            cluster.time.advance(SECOND);
        }

        cluster.recover();
        cluster.time.advance(200 * MILLI);

        assertThat(cluster.buckets.get(rules.key(0)).levels())
                .map(Level::roundedUp)
                .containsExactly(0L, 100L);
    }

    @Test
    void callsDoNotWaitOutTheTimeoutForASilentNode() {
        cluster.fail(Simulation.Fault.SILENT);

        assertThat(passing(0, Rules.of("30/m", "unlimited"), 5)).isEqualTo(5);
        assertThat(cluster.time.nanos()).isLessThan(50 * MILLI);
    }

    @ParameterizedTest
    @CsvSource({"0, false", "1, true"})
    void aShareStartsFromWhatThisNodeHasSeenOrHolds(int node, boolean holdsACopy) {
        Rules rules = Rules.of("30/d", "unlimited");
        cluster.nodesHoldCopies = holdsACopy;
        passing(0, rules, 24);
        cluster.time.advance(10 * SECOND);

        cluster.fail(Simulation.Fault.UNUSABLE);

        assertThat(passing(node, rules, 10)).isEqualTo(2);
    }

    @Test
    void aStoreThatKeepsFailingAgainHandsOutNoSecondShare() {
        Rules rules = Rules.of("30/d", "unlimited");
        long admitted = 0;
        for (int outage = 0; outage < 5; outage++) {
            cluster.fail(Simulation.Fault.UNUSABLE);
            admitted += passing(0, rules, 20);
            cluster.fail(Simulation.Fault.LOSES_WRITES);
            cluster.time.advance(2 * SECOND);
        }

        assertThat(admitted).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"30 per calendar month, 0, true", "30/d, 0, true", "30 per calendar month, 30, false", "30/d, 30, false"
    })
    void aFallbackRefusalAsksForTenSecondsUnlessTheRealBucketIsKnownToRefuse(
            String limit, int usedBefore, boolean soon) {
        Rules rules = Rules.of(limit, "unlimited");
        passing(0, rules, usedBefore);
        cluster.fail(Simulation.Fault.UNUSABLE);
        passing(0, rules, 10);

        long wait = ((LimitResult.Refused) cluster.call(0, rules.call(0))).retryAfterNanos();

        assertThat(wait).isBetween(soon ? 10 * SECOND : 2800 * SECOND, soon ? 10 * SECOND : 31 * 86_400 * SECOND);
    }

    @Test
    void peekingFailsPlainly() {
        Rules rules = Rules.of("30/h", "unlimited");
        cluster.fail(Simulation.Fault.UNUSABLE);
        assertThat(cluster.clients.get(0).apply(rules.bucket(0, cluster.time), new Op.Read(), InProgress.NONE))
                .failsWithin(Duration.ZERO)
                .withThrowableThat()
                .withCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void aLatencyListenerThatThrowsHoldsUpNoCall() {
        cluster.clients.get(0).timeWrites(nanos -> {
            throw new IllegalStateException("staged");
        });
        assertThat(passing(0, Rules.of("30/h", "unlimited"), 31)).isEqualTo(30);
        assertThat(cluster.clients.get(0).status().failures()).isZero();
    }

    @Test
    void aShareStartsFromTheLastStateEvenIfTheOnlyCallWaitedForTheWholeTimeout() {
        Rules rules = Rules.of("100000/h", "unlimited");
        cluster.call(0, List.of(rules.request(0, 90_000)));
        cluster.fail(Simulation.Fault.FROZEN);
        assertThat(cluster.call(0, List.of(rules.request(0, 5000)))).isInstanceOf(LimitResult.Refused.class);
    }

    @Test
    void closingAnswersTheCallsThatWaitAndIsNoFailure() {
        cluster.fail(Simulation.Fault.FROZEN);
        CompletableFuture<LimitResult> call =
                cluster.nodes.get(0).acquire(Rules.of("30/h", "unlimited").call(0), Origin.NOWHERE);
        cluster.clients.get(0).close();
        assertThat(call).isDone();
        assertThat(cluster.clients.get(0).status().failures()).isZero();
    }
}
