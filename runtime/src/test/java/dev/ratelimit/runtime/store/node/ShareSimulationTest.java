package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.ShareBucket;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.Admissions;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import dev.ratelimit.runtime.store.local.LocalStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Local shares keep the promise. */
class ShareSimulationTest {
    private static final List<String> LIMITS =
            List.of("10/s burst 50", "100/s burst 500", "200/s", "60/s burst 120, 400/10s");
    private static final int CALLERS = 3;
    private static final long LENGTH = 60 * SECOND;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 12));
    }

    private static Rules rules(String perKey, String global) {
        return Rules.of("test", perKey, global, "local-shares=true", "on-store-failure=reject");
    }

    /** Callers who are by turns silent, light, near their limit, far over it and sudden, beside one exact node. */
    private static final class Traffic {
        final ShareSimulation cluster;
        Rules rules;
        Limits limits;
        final boolean global;
        final List<Admissions> admitted =
                new ArrayList<>(Stream.generate(Admissions::new).limit(CALLERS).toList());
        final Limiter exact;
        long exactTotal;
        boolean settles;

        Traffic(ShareSimulation cluster, String limits) {
            this(cluster, limits, false);
        }

        /** @param global whether the limits are those of the global bucket, which one such caller then stands for */
        Traffic(ShareSimulation cluster, String limits, boolean global) {
            this.cluster = cluster;
            this.limits = Rules.limits(limits);
            this.global = global;
            this.rules = global ? rules("unlimited", limits) : rules(limits, "unlimited");
            this.exact = Rules.limiter(new LocalStore(CALLERS, cluster.time), cluster.time, cluster.time);
        }

        /** From now on, only the calls after this one count, under these limits. */
        void changeTo(String newLimits) {
            assertThat(excess()).isZero();
            limits = Rules.limits(newLimits);
            rules = rules(newLimits, "unlimited");
            admitted.replaceAll(earlier -> new Admissions());
        }

        Traffic play() {
            Random random = cluster.random;
            RateLimit limit = (RateLimit) limits.get(0);
            long end = cluster.time.nanos() + LENGTH;
            for (int caller = 0; caller < (global ? 1 : CALLERS); caller++) {
                for (long from = cluster.time.nanos(); from < end; ) {
                    long length = random.nextInt(4) == 0 ? 20 * MILLI : 1 + random.nextLong(8 * SECOND);
                    int percent = new int[] {0, 5, 15, 15, 30, 70, 150}[random.nextInt(7)];
                    long calls = length == 20 * MILLI
                            ? random.nextLong(limit.burst())
                            : limit.count() * length / SECOND * percent / 100;
                    int who = caller;
                    for (long i = 0; i < calls; i++) {
                        cluster.time.at(from + random.nextLong(length), () -> call(who));
                    }
                    from += length;
                }
            }
            cluster.time.runUntil(end + 10 * SECOND);
            return this;
        }

        private void call(int caller) {
            long cost = cluster.random.nextInt(5) == 0 ? 3 : 1;
            long actual = settles && cluster.random.nextInt(3) == 0 ? cluster.random.nextLong(cost) : cost;
            long after = cluster.random.nextLong(100 * MILLI);
            acquire(exact, caller, cost, actual, after, () -> exactTotal += actual);
            ShareSimulation.Node node = cluster.anyNode();
            Admissions log = admitted.get(caller);
            acquire(node.limiter, caller, cost, actual, after, () -> log.add(cluster.time.nanos(), actual));
        }

        private void acquire(Limiter limiter, int caller, long cost, long actual, long after, Runnable onAdmitted) {
            limiter.acquire(List.of(rules.request(caller, cost)), Origin.NOWHERE)
                    .thenAccept(result -> {
                        if (result instanceof LimitResult.Admitted permit) {
                            onAdmitted.run();
                            cluster.time.at(
                                    cluster.time.nanos() + after,
                                    () -> permit.tickets().get(0).settle(actual));
                        }
                    });
        }

        /** Beyond the bound, whose T grows by one round trip. */
        long excess() {
            long slackNanos = 2 * cluster.store.maxDelayNanos;
            return admitted.stream()
                    .flatMapToLong(log -> limits.asList().stream().mapToLong(limit -> log.excess(limit, slackNanos)))
                    .max()
                    .orElseThrow();
        }

        long total() {
            return admitted.stream().mapToLong(Admissions::total).sum();
        }
    }

    private static Traffic traffic(int seed) {
        return traffic(seed, LIMITS.get(seed % LIMITS.size()), false);
    }

    private static Traffic traffic(int seed, String limits, boolean global) {
        ShareSimulation cluster = new ShareSimulation(seed).start(2 + seed % 5);
        cluster.store.repeats = 0.002;
        Traffic traffic = new Traffic(cluster, limits, global);
        traffic.settles = seed % 3 == 0;
        return traffic;
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noWindowExceedsTheBoundAndHardlyAnythingIsLost(int seed) {
        Traffic traffic = traffic(seed).play();
        assertThat(traffic.excess()).isZero();
        assertThat(traffic.total()).isGreaterThanOrEqualTo(traffic.exactTotal * 98 / 100);
        assertThat(traffic.cluster.admittedLocally()).isPositive();
    }

    /** These limits are fast enough for leases, which take over whenever the shares are recalled. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aGlobalBucketKeepsThePromiseBetweenSharesAndLeases(int seed) {
        Traffic traffic = traffic(seed, seed % 2 == 0 ? "500/s" : "300/s burst 1500", true)
                .play();

        assertThat(traffic.excess()).isZero();
        assertThat(traffic.total()).isGreaterThanOrEqualTo(traffic.exactTotal * 98 / 100);
        assertThat(traffic.cluster.admittedLocally()).isPositive();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void joinsAndCrashesKeepTheBound(int seed) {
        Traffic traffic = traffic(seed);
        ShareSimulation cluster = traffic.cluster;
        for (long at = 3 * SECOND; at < LENGTH; at += 14 * SECOND) {
            cluster.time.at(cluster.time.nanos() + at + cluster.random.nextLong(4 * SECOND), () -> {
                if (cluster.random.nextBoolean()
                        || cluster.nodes.stream().filter(node -> node.alive).count() < 3) {
                    cluster.join(true);
                } else {
                    cluster.crash(cluster.anyNode());
                }
            });
        }
        traffic.play();
        assertThat(traffic.excess()).isZero();
        assertThat(traffic.total()).isGreaterThanOrEqualTo(traffic.exactTotal * 98 / 100);
        assertThat(cluster.admittedLocally()).isPositive();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aNodeThatIsCutOffAddsAtMostItsShareForThreeSeconds(int seed) {
        Traffic traffic = traffic(seed);
        ShareSimulation cluster = traffic.cluster;
        for (long at : List.of(5 * SECOND, 35 * SECOND)) {
            cluster.time.at(
                    cluster.time.nanos() + at,
                    () -> cluster.cutOff(cluster.anyNode(), 1 + cluster.random.nextLong(10 * SECOND)));
        }
        traffic.play();
        assertThat(traffic.excess())
                .isLessThanOrEqualTo(ShareBucket.most(traffic.limits, 2 * cluster.nodes.size(), 3 * SECOND));
        assertThat(cluster.admittedLocally()).isPositive();
    }

    /** Its callers are too few to switch shares on. Other callers do so for a while, twice. */
    private static Traffic switching(int seed) {
        ShareSimulation cluster = ShareSimulation.auto(seed).start(3 + seed % 2);
        Traffic traffic = new Traffic(cluster, seed % 2 == 0 ? "10/s burst 50" : "20/s");
        traffic.settles = seed % 3 == 0;
        long start = cluster.time.nanos() + cluster.random.nextLong(3 * SECOND);
        cluster.load(traffic.rules, start, 2 * SECOND);
        cluster.load(
                traffic.rules,
                start + ShareDemand.LULL_NANOS + 3 * SECOND + cluster.random.nextLong(12 * SECOND),
                2 * SECOND);
        return traffic;
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void switchingOnAndOffKeepsThePromiseThroughJoinsAndPauses(int seed) {
        Traffic traffic = switching(seed);
        ShareSimulation cluster = traffic.cluster;
        long now = cluster.time.nanos();
        cluster.time.at(now + cluster.random.nextLong(LENGTH), () -> cluster.join(true));
        long pausedAt = now + cluster.random.nextLong(LENGTH);
        long pausedUntil = pausedAt + SECOND + cluster.random.nextLong(20 * SECOND);
        BucketRef paused = traffic.rules.bucket(CALLERS, cluster.time);
        cluster.time.at(
                pausedAt, () -> cluster.anyNode().client.apply(paused, new Op.Pause(pausedUntil), InProgress.NONE));
        List<CompletableFuture<LimitResult>> duringPause = new ArrayList<>();
        for (long at = pausedAt + 100 * MILLI; at < pausedUntil - 100 * MILLI; at += 300 * MILLI) {
            cluster.time.at(
                    at,
                    () -> duringPause.add(cluster.anyNode()
                            .limiter
                            .acquire(List.of(traffic.rules.request(CALLERS, 1)), Origin.NOWHERE)));
        }

        traffic.play();
        cluster.time.advance(20 * SECOND);

        assertThat(traffic.excess()).isZero();
        assertThat(traffic.total()).isGreaterThanOrEqualTo(traffic.exactTotal * 98 / 100);
        assertThat(duringPause).isNotEmpty().allMatch(call -> call.join() instanceof LimitResult.Refused);
        assertThat(cluster.admittedLocally()).isPositive();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void afterAChangeOfLimitTheNewBoundHolds(int seed) {
        Traffic traffic = switching(seed);
        ShareSimulation cluster = traffic.cluster;
        List<String> others = List.of("4/s burst 30", "30/s burst 90", "2/s", "40/10s", "5/s, 500/h");
        for (int change = 0; change < 4; change++) {
            cluster.time.at(
                    cluster.time.nanos() + cluster.random.nextLong(LENGTH),
                    () -> traffic.changeTo(others.get(cluster.random.nextInt(others.size()))));
        }

        assertThat(traffic.play().excess()).isZero();
        assertThat(traffic.total()).isPositive();
    }

    /** Every node but one may have used its share, and the store may have granted half of the burst just before. */
    @ParameterizedTest
    @MethodSource("seeds")
    void theRemainingCountCanReallyBeSpent(int seed) {
        ShareSimulation cluster = new ShareSimulation(seed).start(2 + seed % 5);
        Random random = cluster.random;
        Rules rules = rules(LIMITS.get(seed % LIMITS.size()), "unlimited");
        long burst = Rules.limits(LIMITS.get(seed % LIMITS.size())).smallestBurst();
        long fromShares = 0;
        for (int caller = 0; caller < 60; caller++) {
            if (random.nextBoolean()) {
                cluster.call(cluster.anyNode(), rules.request(caller, burst / 2 + random.nextLong(burst / 2)));
                cluster.time.advance(random.nextLong(5 * SECOND));
            }
            for (ShareSimulation.Node node : cluster.nodes) {
                cluster.call(
                        node,
                        rules.request(
                                caller, Math.max(1, burst / (2L * cluster.nodes.size()) - 1 - random.nextInt(3))));
                cluster.time.advance(random.nextLong(20 * MILLI));
            }
            long before = cluster.admittedLocally();
            if (cluster.call(cluster.anyNode(), rules.request(caller, 1)) instanceof LimitResult.Admitted admitted) {
                fromShares += cluster.admittedLocally() - before;
                Decision own = admitted.tickets().get(0).own();
                long remaining = BucketUsage.tightest(
                                new Bucket(own.state(), own.limits(), cluster.time.nanos()), own.limits())
                        .available();
                assertThat(cluster.call(cluster.anyNode(), rules.request(caller, Math.max(1, remaining))))
                        .matches(result -> remaining == 0 || result instanceof LimitResult.Admitted);
            }
        }

        assertThat(fromShares).isPositive();
    }

    static Stream<UnaryOperator<ShareMessage>> brokenRules() {
        UnaryOperator<ShareMessage> usesAreNotReplayed = message -> message instanceof ShareMessage.RecallReply reply
                ? new ShareMessage.RecallReply(
                        reply.id(), Collections.nCopies(reply.uses().size(), List.of()))
                : message;
        UnaryOperator<ShareMessage> recallsAreNotObeyed =
                message -> message instanceof ShareMessage.RecallRequest recall
                        ? new ShareMessage.RecallRequest(
                                recall.id(),
                                recall.holds().stream()
                                        .map(hold -> new ShareMessage.Hold(hold.key(), 0))
                                        .toList())
                        : message;
        return Stream.of(usesAreNotReplayed, recallsAreNotObeyed);
    }

    @ParameterizedTest
    @MethodSource("brokenRules")
    void withoutASafetyRuleTheBoundBreaks(UnaryOperator<ShareMessage> broken) {
        assertThat(seeds().limit(6).anyMatch(seed -> {
                    Traffic traffic = traffic(seed);
                    traffic.cluster.tamper = broken;
                    return traffic.play().excess() > 0;
                }))
                .isTrue();
    }

    @Test
    void aFullTableEvictsNothingAndKeepsTheBound() {
        ShareSimulation cluster = new ShareSimulation(1);
        cluster.maxShares = CALLERS - 1;
        Traffic traffic = new Traffic(cluster.start(3), "100/s burst 500").play();
        assertThat(traffic.excess()).isZero();
        assertThat(traffic.total()).isGreaterThanOrEqualTo(traffic.exactTotal * 98 / 100);
        assertThat(cluster.admittedLocally()).isPositive();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"5/s queue 10|queue", "10/s, 10000/d|60 s", "7/s|below 8", "unlimited|no such limit"})
    void someLimitsHaveNoShares(String limits, String reason) {
        assertThat(ShareTerms.obstacle(Rules.limits(limits))).contains(reason);
        assertThat(Rules.limits(limits).withShares().shareTerms()).isNull();
    }
}
