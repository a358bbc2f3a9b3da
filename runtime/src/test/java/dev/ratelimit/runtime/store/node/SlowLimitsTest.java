package dev.ratelimit.runtime.store.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Limits on which a single call matters, with the default timeouts of a cluster. */
class SlowLimitsTest {
    private final Simulation cluster =
            new Simulation(1, 3, new Timeouts(Duration.ofSeconds(3), Duration.ofMillis(3500)));

    private boolean passes(int node, Rules rules, long caller) {
        return cluster.call(node, rules.call(caller)) instanceof LimitResult.Admitted;
    }

    private long quotaUsed(Rules rules, long caller) {
        return cluster.buckets.get(rules.key(caller)).quotas().counts().get(0).used();
    }

    @ParameterizedTest
    @CsvSource({"5/15m, 1000", "5/15m, 3000", "5 per calendar month, 3000"})
    void anOwnersPauseAdmitsNoExtraCallEvenAfterFastLimitsHaveFallenBack(String limit, long millis) {
        Rules rules = Rules.of(limit, "unlimited");
        cluster.owners = 1;
        IntStream.range(0, 5).forEach(i -> passes(0, rules, 0));
        cluster.time.advance(70 * FakeTime.SECOND);
        cluster.fail(Simulation.Fault.SILENT);
        long pausedAt = cluster.time.nanos();
        cluster.time.at(pausedAt + millis * FakeTime.MILLI, cluster::recover);

        assertThat(passes(1, Rules.of("fast", "100/s", "unlimited"), 1)).isTrue();
        assertThat(cluster.time.nanos() - pausedAt).isLessThan(50 * FakeTime.MILLI);
        assertThat(passes(1, rules, 0)).isFalse();
    }

    @Test
    void afterALongerSilenceNoCallWaitsAnyMore() {
        Rules rules = Rules.of("30/h", "unlimited");
        cluster.owners = 1;
        cluster.fail(Simulation.Fault.SILENT);

        assertThat(IntStream.range(0, 5)).allMatch(caller -> passes(0, rules, caller));
        assertThat(cluster.time.nanos()).isBetween(3500 * FakeTime.MILLI, 3550 * FakeTime.MILLI);
    }

    @Test
    void aWriteThatTheStoreRepeatsCountsOnce() {
        Rules rules = Rules.of("1000/d, 90 per calendar month", "unlimited");
        cluster.repeats = 1;

        for (int call = 0; call < 90; call++) {
            assertThat(passes(call % 3, rules, 0)).isTrue();
            cluster.time.advance(5 * FakeTime.MILLI);
        }

        assertThat(List.of(quotaUsed(rules, 0), cluster.used(0, rules, 0))).containsOnly(90L);
    }

    @Test
    void inAnOutageACallOnAQuotaIsCountedOrRefusedHoweverManyCallersCome() {
        Rules rules = Rules.of("30 per calendar month", "unlimited");
        cluster.fail(Simulation.Fault.UNUSABLE);
        List<Integer> admitted = new ArrayList<>();
        for (int caller = 0; caller < 30_000; caller++) {
            cluster.time.advance(caller % 500 == 0 ? 100 * FakeTime.MILLI : 0);
            if (passes(0, rules, caller)) {
                admitted.add(caller);
            }
        }

        cluster.recover();
        cluster.time.advance(10 * FakeTime.SECOND);

        assertThat(admitted.size()).isBetween(20_000, 22_000);
        assertThat(admitted.stream().filter(caller -> quotaUsed(rules, caller) != 1))
                .isEmpty();
    }

    @Test
    void anOutageIsReportedUnderItsOwnPlanEvenIfAPauseComesFirst() {
        Rules plan = Rules.of("30 per calendar month", "unlimited");
        cluster.fail(Simulation.Fault.UNUSABLE);
        IntStream.range(0, 4).forEach(call -> passes(0, plan, 0));
        cluster.recover();

        cluster.finish(cluster.client(0)
                .apply(Rules.of("5/s", "unlimited").bucket(0, cluster.time), new Op.Pause(1), InProgress.NONE));

        assertThat(quotaUsed(plan, 0)).isEqualTo(4);
    }
}
