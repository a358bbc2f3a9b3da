package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.User;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.Endings;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.OnStoreFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Concurrency limits on three nodes, over a store that delays, repeats and fails. */
class ConcurrencySimulationTest {
    private static final Rules TWO = Rules.of("2 concurrent", "unlimited");

    private Simulation cluster = new Simulation(1, 3);

    private List<LimitResult.Admitted> together(Rules rules, int calls) {
        List<CompletableFuture<LimitResult>> all = IntStream.range(0, calls)
                .mapToObj(i -> cluster.nodes.get(i % 3).acquire(rules.call(0), Origin.NOWHERE))
                .toList();
        return all.stream()
                .map(cluster::finish)
                .filter(LimitResult.Admitted.class::isInstance)
                .map(LimitResult.Admitted.class::cast)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void noMoreCallsRunThanThereAreSlotsThoughWritesAreRepeated(int seed) {
        cluster = new Simulation(seed, 3);
        cluster.repeats = 0.2;
        Rules rules = Rules.of("1000/s, 3 concurrent", "5 concurrent");
        int[] running = new int[3];
        int[] most = new int[2];
        int[] admitted = {0};

        cluster.offer(0, 10 * SECOND, 300, node -> {
            int caller = cluster.random.nextInt(3);
            node.acquire(rules.call(caller), Origin.NOWHERE).thenAccept(result -> {
                if (result instanceof LimitResult.Admitted permit) {
                    admitted[0]++;
                    most[0] = Math.max(most[0], ++running[caller]);
                    most[1] = Math.max(most[1], IntStream.of(running).sum());
                    cluster.time.at(cluster.time.nanos() + cluster.random.nextLong(100 * MILLI), () -> {
                        running[caller]--;
                        Endings.end(permit);
                    });
                }
            });
        });
        cluster.time.runUntil(11 * SECOND);

        assertThat(most).containsExactly(3, 5);
        assertThat(admitted[0]).isGreaterThan(700);
    }

    static Stream<Arguments> outages() {
        return Stream.of(Simulation.Fault.values())
                .flatMap(fault -> Stream.of(OnStoreFailure.values()).map(mode -> Arguments.of(fault, mode)));
    }

    @ParameterizedTest
    @MethodSource("outages")
    void noOutageLeaksASlot(Simulation.Fault fault, OnStoreFailure mode) {
        Rules rules = Rules.of("3 concurrent", "6 concurrent").whenStoreFails(mode);
        cluster.offer(0, 6 * SECOND, 200, node -> {
            CompletableFuture<LimitResult> call = node.acquire(rules.call(cluster.random.nextInt(2)), Origin.NOWHERE);
            call.thenAccept(result -> cluster.time.at(cluster.time.nanos() + cluster.random.nextLong(SECOND), () -> {
                if (result instanceof LimitResult.Admitted permit) {
                    Endings.end(permit);
                }
            }));
            if (cluster.random.nextInt(5) == 0) {
                cluster.time.at(cluster.time.nanos() + cluster.random.nextLong(3 * MILLI), () -> call.cancel(false));
            }
        });
        cluster.time.at(2 * SECOND, () -> cluster.fail(fault));
        cluster.time.at(7 * SECOND, cluster::recover);
        cluster.time.runUntil(9 * SECOND);

        assertThat(together(rules, 9)).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, 3", "ALLOW, 9", "REJECT, 0"})
    void callsThatAnOutageAdmittedCountOnceItIsOver(OnStoreFailure mode, int expected) {
        Rules rules = Rules.of("3 concurrent", "unlimited").whenStoreFails(mode);
        cluster.fail(Simulation.Fault.UNUSABLE);
        List<LimitResult.Admitted> held = together(rules, 9);
        cluster.recover();
        cluster.time.advance(SECOND);

        assertThat(held).hasSize(expected);
        assertThat(together(rules, 9)).hasSize(Math.max(0, 3 - expected));
    }

    @Test
    void aLongCallKeepsItsSlotAndADeadNodeLosesIts() {
        cluster.call(0, TWO.call(0));
        cluster.call(1, TWO.call(0));
        cluster.time.advance(120 * SECOND);
        assertThat(cluster.call(2, TWO.call(0))).isInstanceOf(LimitResult.Refused.class);

        cluster.kill(0);
        cluster.time.advance(14 * SECOND);

        assertThat(cluster.call(2, TWO.call(0))).isInstanceOf(LimitResult.Admitted.class);
        assertThat(cluster.call(2, TWO.call(0))).isInstanceOf(LimitResult.Refused.class);
    }

    @Test
    void slotsOutliveTheLossOfTheirBucket() {
        together(TWO, 2);
        cluster.buckets.clear();
        cluster.time.advance(3 * SECOND);

        assertThat(together(TWO, 3)).isEmpty();
    }

    @Test
    void aCallThatFollowsAnotherAtOnceOnAnyNodeFindsItsSlot() {
        Rules one = Rules.of("1 concurrent", "unlimited");
        cluster.maxDelayNanos = 4 * MILLI;

        for (int i = 0; i < 200; i++) {
            LimitResult result = cluster.call(i % 3, one.call(0));
            assertThat(result).isInstanceOf(LimitResult.Admitted.class);
            Endings.end((LimitResult.Admitted) result);
        }
    }

    @Test
    void aRefusalByOneLimitChargesNoOther() {
        Rules rules = Rules.of("2/h, 1 concurrent", "unlimited");
        Endings.end(together(rules, 5).get(0));
        assertThat(cluster.used(0, rules, 0)).isOne();
        Endings.end(together(rules, 1).get(0));

        assertThat(together(rules, 3)).isEmpty();
        assertThat(together(Rules.of("1 concurrent", "unlimited"), 3)).hasSize(1);
    }

    @Test
    void aCallInAQueueTakesItsSlotOnlyWhenItsTurnComes() {
        Rules rules = Rules.of("1/s queue 5, 1 concurrent", "unlimited");
        List<Boolean> passed = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            cluster.nodes.get(i % 3).acquire(rules.call(0), Origin.NOWHERE).thenAccept(result -> {
                passed.add(result instanceof LimitResult.Admitted);
                if (result instanceof LimitResult.Admitted permit) {
                    cluster.time.at(
                            cluster.time.nanos() + (passed.size() == 2 ? 1500 : 500) * MILLI,
                            () -> Endings.end(permit));
                }
            });
        }
        cluster.time.advance(5 * SECOND);

        assertThat(passed).containsExactly(true, true, false, true);
    }

    @Test
    void aLongCallDoesNotPutItsOldPlanBack() {
        cluster.call(0, Rules.of("100/s, 2 concurrent", "unlimited").call(0));
        Rules daily = Rules.of("3/d", "unlimited");
        cluster.time.advance(SECOND);
        assertThat(together(daily, 5)).hasSize(3);

        cluster.time.advance(10 * SECOND);

        assertThat(together(daily, 5)).isEmpty();
    }

    @Test
    void aShadowPolicyReportsAndGivesItsSlotsBack() {
        List<LimitResult.Refused> reported = new ArrayList<>();
        cluster = new Simulation(1, 3, new DecisionListener() {
            @Override
            public void refused(LimitResult.Refused refused) {
                reported.add(refused);
            }
        });
        List<LimitResult.Admitted> all = together(Rules.of("test", "2 concurrent", "unlimited", "mode=shadow"), 5);
        cluster.time.advance(SECOND);
        all.forEach(Endings::end);
        cluster.time.advance(10 * MILLI);

        assertThat(all).hasSize(5);
        assertThat(reported).hasSize(3);
        assertThat(together(TWO, 5)).hasSize(2);
    }

    @Test
    void aShadowSlotComesBackWhenAnotherPolicyCannotFindItsCaller() {
        LimitRequest shadow =
                Rules.of("test", "2 concurrent", "unlimited", "mode=shadow").request(0, 1);
        Policy byUser = Rules.of("other", "1/s", "unlimited").policy();
        Origin failing = new Origin() {
            @Override
            public CompletableFuture<User> user() {
                return CompletableFuture.failedFuture(new IllegalStateException());
            }
        };

        assertThat(cluster.nodes
                        .get(0)
                        .acquire(
                                List.of(
                                        shadow,
                                        LimitRequest.of(byUser, CallerHints.of(byUser.keySources(false), null))),
                                failing))
                .isCompletedExceptionally();
        cluster.time.advance(SECOND);

        assertThat(together(TWO, 5)).hasSize(2);
    }
}
