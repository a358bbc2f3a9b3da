package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.OnStoreFailure;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calendar quotas on several nodes. The fake clock starts at midnight. */
class QuotaSimulationTest {
    private static final long DAY = 86_400 * SECOND;

    private static long passing(Simulation cluster, Rules rules, int calls) {
        return IntStream.range(0, calls)
                .filter(i -> cluster.call(i % 3, rules.call(0)) instanceof LimitResult.Admitted)
                .count();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void eachDayAdmitsExactlyItsQuotaThoughCallsSettleAcrossMidnight(int seed) {
        Simulation cluster = new Simulation(seed, 3);
        Rules rules = Rules.of("test", "1000/s, 200 per calendar day", "unlimited", "time-zone=-00:00:05");
        int[] spent = new int[2];
        cluster.offer(
                0,
                10 * SECOND,
                400,
                node -> node.acquire(rules.call(0), Origin.NOWHERE).thenAccept(result -> {
                    if (result instanceof LimitResult.Admitted permit) {
                        int actual = cluster.random.nextInt(2);
                        spent[permit.tickets().get(0).own().state().atNanos() < 5 * SECOND ? 0 : 1] += actual;
                        cluster.time.at(
                                cluster.time.nanos() + cluster.random.nextLong(200 * MILLI),
                                () -> permit.tickets().get(0).settle(actual));
                    }
                }));
        cluster.time.runUntil(11 * SECOND);

        assertThat(spent).containsExactly(200, 200);
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, 50, 30", "LOCAL, 6, 6", "ALLOW, 50, 50", "REJECT, 6, 0"})
    void anOutageKeepsToTheModeAndLocalSharesAreChargedAfterwards(OnStoreFailure mode, int calls, int admitted) {
        Simulation cluster = new Simulation(1, 3);
        cluster.nodesHoldCopies = true;
        Rules rules = Rules.of("45 per calendar day", "unlimited").whenStoreFails(mode);
        passing(cluster, rules, 15);

        cluster.fail(Simulation.Fault.UNUSABLE);
        assertThat(passing(cluster, rules, calls)).isEqualTo(admitted);
        cluster.recover();
        cluster.time.advance(2 * SECOND);

        assertThat(passing(cluster, rules, 50)).isEqualTo(mode == OnStoreFailure.LOCAL ? 30 - admitted : 30);
        assertThat(((LimitResult.Refused) cluster.call(0, rules.call(0))).retryAfterNanos())
                .isCloseTo(DAY - cluster.time.nanos(), within(5 * MILLI));
    }
}
