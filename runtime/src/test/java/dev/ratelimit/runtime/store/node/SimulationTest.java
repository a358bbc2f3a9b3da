package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.Admissions;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.OnStoreFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The store client keeps the promise, and is cheap. */
class SimulationTest {

    private static final List<String> LIMITS =
            List.of("1157/s burst 5788", "2000/s", "100/s burst 20", "3000/s burst 9000, 100000/m");

    private record Run(Admissions admitted, long exact) {}

    static IntStream seeds() {
        return IntStream.range(0, 16);
    }

    /** Load that swings between quiet, steady and sudden, which is when leases are outstanding. */
    private static Run play(Simulation cluster, String line) {
        Rules rules = Rules.of("unlimited", line);
        Limits limits = Rules.limits(line);
        RateLimit first = (RateLimit) limits.get(0);
        Admissions admitted = new Admissions();
        BucketState[] exact = {null};
        long[] exactCount = {0};
        Consumer<Limiter> call = node -> {
            if (new Bucket(exact[0], limits, cluster.time.nanos()).take(Op.Take.of(1))
                    instanceof Decision.Granted granted) {
                exact[0] = granted.state();
                exactCount[0]++;
            }
            node.acquire(rules.call(0), Origin.NOWHERE)
                    .thenAccept(outcome ->
                            admitted.add(cluster.time.nanos(), outcome instanceof LimitResult.Admitted ? 1 : 0));
        };
        cluster.offer(0, 4 * SECOND, first.count() * (3 + cluster.random.nextInt(6)) / 10, call);
        cluster.offer(4 * SECOND, 4 * SECOND + 20 * MILLI, first.burst() * 60, call);
        cluster.offer(4 * SECOND, 8 * SECOND, first.count() * 2, call);
        cluster.offer(9 * SECOND, 12 * SECOND, first.count() * 9 / 10, call);
        cluster.time.runUntil(13 * SECOND);
        return new Run(admitted, exactCount[0]);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noWindowExceedsTheBoundAndHardlyAnythingIsLost(int seed) {
        Simulation cluster = new Simulation(seed, 2 + seed % 5);
        cluster.repeats = 0.005;
        String line = LIMITS.get(seed % LIMITS.size());
        Run run = play(cluster, line);
        for (Limit limit : Rules.limits(line).asList()) {
            assertThat(run.admitted().excess(limit, 2 * cluster.maxDelayNanos)).isZero();
        }
        assertThat(run.admitted().total()).isGreaterThanOrEqualTo(run.exact() * 98 / 100);
    }

    /** A naive lease just takes its tokens, which then leak while the node still holds them. */
    @Test
    void aNaiveLeaseBreaksTheBound() {
        long worst = 0;
        for (int seed = 0; seed < 4; seed++) {
            Simulation cluster = new Simulation(seed, 3);
            cluster.owner = (write, met) -> {
                long leased = write.applyTo(met).leased();
                List<Op> naive = write.ops().stream()
                        .map(op -> op instanceof Op.Lease ? new Op.Debit(leased) : op)
                        .toList();
                return new Write(write.limits(), write.nowNanos(), write.stamp(), write.touch(), naive)
                        .applyTo(met)
                        .state();
            };
            worst = Math.max(
                    worst,
                    play(cluster, LIMITS.get(0))
                            .admitted()
                            .excess(Rules.limits(LIMITS.get(0)).get(0), 2 * cluster.maxDelayNanos));
        }
        assertThat(worst).isPositive();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void giveBacksThatAreRepeatedKeepBothBounds(int seed) {
        Simulation cluster = new Simulation(seed, 3);
        cluster.repeats = 0.3;
        cluster.maxDelayNanos = 4 * MILLI;
        Rules rules = Rules.of("300/s burst 1000", "500/s burst 2000");
        Admissions all = new Admissions();
        Admissions first = new Admissions();
        Consumer<Limiter> call = node -> {
            int caller = cluster.random.nextInt(2);
            node.acquire(List.of(rules.request(caller, 2)), Origin.NOWHERE).thenAccept(outcome -> {
                if (outcome instanceof LimitResult.Admitted admitted) {
                    long actual = cluster.random.nextInt(3);
                    all.add(cluster.time.nanos(), actual);
                    first.add(cluster.time.nanos(), caller == 0 ? actual : 0);
                    cluster.time.at(
                            cluster.time.nanos() + cluster.random.nextLong(50 * MILLI),
                            () -> admitted.tickets().get(0).settle(actual));
                }
            });
        };
        cluster.offer(0, 3 * SECOND, 200, call);
        cluster.offer(3 * SECOND, 8 * SECOND, 3000, call);
        cluster.time.runUntil(9 * SECOND);
        assertThat(all.total()).isGreaterThan(2500);
        assertThat(all.excess(Rules.limits("500/s burst 2000").get(0), 8 * MILLI))
                .isZero();
        assertThat(first.excess(Rules.limits("300/s burst 1000").get(0), 8 * MILLI))
                .isZero();
    }

    @Test
    void aHotBucketUnderItsLimitTakesFewWritesAndRefusesNothing() {
        Simulation cluster = new Simulation(1, 3);
        Rules rules = Rules.of("unlimited", "20000/s burst 5s");
        Admissions admitted = new Admissions();
        cluster.offer(
                0,
                5 * SECOND,
                10_000,
                node -> node.acquire(rules.call(0), Origin.NOWHERE)
                        .thenAccept(outcome -> admitted.add(0, outcome instanceof LimitResult.Admitted ? 1 : 0)));
        cluster.time.runUntil(6 * SECOND);
        assertThat(admitted.total()).isEqualTo(50_000);
        assertThat(cluster.writes).isLessThan(1000);
    }

    @ParameterizedTest
    @ValueSource(ints = {500, 20_000})
    void writesDoNotGrowWithAFloodAndItMakesNoBuckets(int perSecond) {
        Simulation cluster = new Simulation(1, 3);
        Rules rules = Rules.of("1/h", "2/h");
        cluster.offer(0, 2 * SECOND, 20, node -> node.acquire(rules.call(cluster.random.nextLong()), Origin.NOWHERE));
        cluster.time.runUntil(2 * SECOND);
        long before = cluster.writes;
        cluster.offer(2 * SECOND, 7 * SECOND, perSecond, node -> node.acquire(rules.call(0), Origin.NOWHERE));
        cluster.time.runUntil(7 * SECOND);
        assertThat(cluster.writes - before).isLessThan(200);

        before = cluster.size().keys();
        cluster.offer(
                7 * SECOND,
                12 * SECOND,
                perSecond,
                node -> node.acquire(rules.call(cluster.random.nextLong()), Origin.NOWHERE));
        cluster.time.runUntil(12 * SECOND);
        assertThat(cluster.size().keys() - before).isLessThan(perSecond * 5 / 50);
    }

    @Test
    void aRememberedRefusalDoesNotHoldBackANewPlanOrOutliveAReset() {
        Simulation cluster = new Simulation(1, 2);
        Rules small = Rules.of("1/h", "unlimited");
        cluster.call(0, small.call(0));
        assertThat(cluster.call(0, small.call(0))).isInstanceOf(LimitResult.Refused.class);
        assertThat(cluster.call(0, Rules.of("2/h", "unlimited").call(0))).isInstanceOf(LimitResult.Admitted.class);

        cluster.finish(cluster.clients.get(1).apply(small.bucket(0, cluster.time), new Op.Reset(), InProgress.NONE));
        cluster.time.advance(SECOND / 2);
        assertThat(cluster.call(0, small.call(0))).isInstanceOf(LimitResult.Admitted.class);
    }

    @Test
    void retryAfterCoversABucketThatTheRefusedCallNeverReached() {
        Simulation cluster = new Simulation(1, 2);
        Rules rules = Rules.of("1/s", "1/m");
        cluster.call(0, rules.call(0));
        cluster.time.advance(((LimitResult.Refused) cluster.call(1, rules.call(0))).retryAfterNanos());
        assertThat(cluster.call(1, rules.call(0))).isInstanceOf(LimitResult.Admitted.class);
    }

    @Test
    void aQueueKeepsItsSpacingAcrossNodes() {
        Simulation cluster = new Simulation(1, 2);
        List<Long> starts = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            cluster.nodes
                    .get(i % 2)
                    .acquire(Rules.of("unlimited", "5/s queue 5").call(0), Origin.NOWHERE)
                    .thenAccept(outcome -> starts.add(
                            outcome instanceof LimitResult.Admitted ? cluster.time.nanos() / (10 * MILLI) * 10 : -1));
        }
        cluster.time.advance(2 * SECOND);
        assertThat(starts).containsExactlyInAnyOrder(0L, 200L, 400L, 600L, 800L, 1000L, -1L, -1L);
    }

    /** Refused calls and calls that settle at nothing leave nothing behind, whichever owner is late and for how long. */
    @ParameterizedTest
    @MethodSource("seeds")
    void withOwnersThatFreezeEachBucketEndsAtWhatItsCallsCost(int seed) {
        Simulation cluster = new Simulation(seed, 3);
        Rules rules = Rules.of("90000/365d", "unlimited").whenStoreFails(OnStoreFailure.REJECT);
        long[] cost = new long[40];
        List<Long> unavailable = new ArrayList<>();
        cluster.offer(0, 12 * SECOND, 60, node -> {
            int caller = cluster.random.nextInt(cost.length);
            node.acquire(List.of(rules.request(caller, 2)), Origin.NOWHERE).thenAccept(outcome -> {
                if (outcome instanceof LimitResult.Admitted admitted) {
                    long actual = cluster.random.nextInt(5);
                    cost[caller] += actual;
                    cluster.time.at(
                            cluster.time.nanos() + cluster.random.nextLong(SECOND),
                            () -> admitted.tickets().get(0).settle(actual));
                } else {
                    unavailable.add((long) caller);
                }
            });
        });
        int frozen = seed % cluster.owners;
        for (long start : List.of(2 * SECOND, 7 * SECOND)) {
            cluster.time.at(start, () -> cluster.fail(frozen, Simulation.Fault.FROZEN));
            cluster.time.at(start + SECOND + cluster.random.nextLong(2 * SECOND), cluster::recover);
        }
        cluster.time.runUntil(15 * SECOND);
        assertThat(unavailable)
                .isNotEmpty()
                .allMatch(caller -> cluster.ownersOf(rules.key(caller)).equals(frozen));
        assertThat(IntStream.range(0, cost.length)
                        .mapToLong(caller -> cluster.used(0, rules, caller))
                        .toArray())
                .isEqualTo(cost);
    }
}
