package dev.ratelimit.runtime.store;

import static dev.ratelimit.runtime.limiter.FakeTime.MILLI;
import static dev.ratelimit.runtime.limiter.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.limiter.Admissions;
import dev.ratelimit.runtime.limiter.Outcome;
import dev.ratelimit.runtime.limiter.Policy;
import dev.ratelimit.runtime.limiter.Rules;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoreFailureTest {

    private final Simulation cluster = new Simulation(1, 3);

    private long passing(int node, Rules rules, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> cluster.call(node, rules.call(0)) instanceof Outcome.Admitted)
                .count();
    }

    @Test
    void theTimeoutCoversAllBucketsOfACallAndLaterCallsDoNotWait() {
        Rules rules = Rules.of("30/h", "300/h");
        cluster.stalled = true;
        assertThat(cluster.call(0, rules.call(0))).isInstanceOf(Outcome.Admitted.class);
        assertThat(cluster.time.nanos()).isBetween(500 * MILLI, 520 * MILLI);
        assertThat(cluster.nodes.get(0).acquire(rules.call(1))).isDone();
        assertThat(cluster.nears.get(0).isFailing()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"SHARE, 30/h, 10", "SHARE, 2/h, 1", "ALLOW, 30/h, 40", "REJECT, 30/h, 0"})
    void eachPolicyDoesWhatItWasTold(Policy.WhenStoreFails what, String limit, long passing) {
        cluster.usable = false;
        assertThat(passing(0, Rules.of(limit, "unlimited").whenStoreFails(what), 40))
                .isEqualTo(passing);
        assertThat(cluster.writes).isZero();
    }

    @Test
    void aDrainedCallerGetsNoFreshShare() {
        Rules rules = Rules.of("30/h", "unlimited");
        assertThat(passing(0, rules, 31)).isEqualTo(30);
        cluster.time.advance(10 * SECOND);
        cluster.stalled = true;
        assertThat(passing(0, rules, 10)).isZero();
    }

    @Test
    void theStoreIsUsedAgainByItselfAndLearnsWhatWasSpent() {
        Rules rules = Rules.of("30/h", "unlimited");
        cluster.stalled = true;
        assertThat(passing(0, rules, 4)).isEqualTo(4);
        cluster.stalled = false;
        cluster.time.advance(SECOND);
        assertThat(cluster.nears.get(0).isFailing()).isFalse();
        assertThat(passing(1, rules, 30)).isEqualTo(26);
    }

    @Test
    void aBusyBucketKeepsItsBoundThroughAnOutage() {
        Rules rules = Rules.of("unlimited", "300/s burst 600");
        Admissions admitted = new Admissions();
        cluster.offer(
                0,
                20 * SECOND,
                900,
                node -> node.acquire(rules.call(0))
                        .thenAccept(outcome ->
                                admitted.add(cluster.time.nanos(), outcome instanceof Outcome.Admitted ? 1 : 0)));
        cluster.time.at(5 * SECOND, () -> cluster.stalled = true);
        cluster.time.at(12 * SECOND, () -> cluster.stalled = false);
        cluster.time.runUntil(21 * SECOND);
        assertThat(admitted.excess(Rules.limits("300/s burst 600").get(0), 2 * MILLI))
                .isLessThanOrEqualTo(3);
        assertThat(admitted.total()).isGreaterThan(6600 * 98 / 100);
    }

    @Test
    void peekingFailsPlainly() {
        Rules rules = Rules.of("30/h", "unlimited");
        cluster.usable = false;
        assertThat(cluster.nears.get(0).apply(rules.policy().bucket(rules.key(0), Rules.limits("30/h")), new Op.Read()))
                .failsWithin(Duration.ZERO)
                .withThrowableThat()
                .withCauseInstanceOf(IllegalStateException.class);
    }
}
