package dev.ratelimit.runtime.store.node;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.limiter.fair.FairUse;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** How one feature of a node's store meets another. */
class NodeStoreTest {

    @Test
    void fairUseCountsTheCallsThatEndInARememberedRefusal() {
        Simulation cluster = new Simulation(1, 1);
        Rules rules = Rules.of("test", "5/s", "1000/s", "fair=true");
        cluster.offer(0, 3 * SECOND, 500, node -> node.acquire(rules.call(0), Origin.NOWHERE));
        cluster.offer(0, 3 * SECOND, 4, node -> node.acquire(rules.call(1), Origin.NOWHERE));
        cluster.time.runUntil(3 * SECOND);

        FairUse fair = cluster.nodes.get(0).fair().of(rules.policy().globalKey());
        long now = cluster.time.nanos();
        assertThat(fair.rank(rules.key(0), 1, 1000, now).reservedPercent())
                .as("what is kept from the flooder, and from a light caller")
                .isGreaterThan(fair.rank(rules.key(1), 1, 1000, now).reservedPercent());
    }

    @Test
    void aCallerWhoKeepsBeingRefusedLeavesTheGlobalSharesToTheOthers() {
        ShareSimulation cluster = new ShareSimulation(1).start(3);
        Rules rules = Rules.of("test", "1/h", "100/s burst 500", "local-shares=true");
        cluster.call(cluster.nodes.get(0), rules.request(0, 1));

        for (int caller = 1; caller <= 100; caller++) {
            assertThat(cluster.call(cluster.nodes.get(0), rules.request(0, 1))).isInstanceOf(LimitResult.Refused.class);
            cluster.call(cluster.anyNode(), rules.request(caller, 1));
            cluster.time.advance(100 * MILLI);
        }

        assertThat(cluster.admittedLocally()).isEqualTo(101);
    }

    @Test
    void aRecallThatFailsIsAnOutageOfItsOwnBucketAlone() {
        ShareSimulation cluster = new ShareSimulation(1).start(3);
        cluster.store.owners = 1;
        Rules rules = Rules.of("test", "100/s burst 500", "unlimited", "local-shares=true");
        NodeStore node = cluster.nodes.get(0).client;
        // Each attempt finds the bucket paused for an hour more, as if by another node.
        for (int step = 1; step <= 2000; step++) {
            Bucket paused = new Bucket(null, rules.perKey(), cluster.time.nanos());
            paused.pauseUntil(3600 * SECOND * step);
            cluster.time.at(
                    cluster.time.nanos() + step * MILLI / 10,
                    () -> cluster.store.buckets.put(rules.key(0), paused.state()));
        }
        CompletableFuture<?> read = node.apply(rules.bucket(0, cluster.time), new Op.Read(), InProgress.NONE);
        cluster.store.finish(read.exceptionally(failure -> null));
        assertThat(read).isCompletedExceptionally();

        assertThat(cluster.store.finish(node.apply(rules.bucket(1, cluster.time), new Op.Read(), InProgress.NONE)))
                .isNotNull();
    }

    @Test
    void writesThatAreAnsweredAtOnceFollowEachOtherWithoutEnd() {
        Simulation cluster = new Simulation(1, 1);
        Rules rules = Rules.of("50000/d", "unlimited");
        BucketRef bucket = rules.bucket(0, cluster.time);
        cluster.answersAtOnce = true;
        cluster.owner = (write, met) -> {
            // Another thread's operation arrives during each write.
            if (cluster.writes < 20_000) {
                cluster.client(0).apply(bucket, new Op.Debit(1), InProgress.NONE);
            }
            return write.applyTo(met).state();
        };

        cluster.client(0).apply(bucket, new Op.Debit(1), InProgress.NONE);

        assertThat(cluster.writes).isEqualTo(20_000);
        assertThat(cluster.used(0, rules, 0)).isEqualTo(20_000);
    }

    @Test
    void aFloodInAnOutageStaysWithinTheBoundAndPushesOutNoRefusalOrSlot() {
        Simulation cluster = new Simulation(1, 1);
        Rules daily = Rules.of("daily", "2/d", "unlimited");
        Rules slots = Rules.of("slots", "1 concurrent", "unlimited");
        cluster.fail(Simulation.Fault.UNUSABLE);
        IntStream.range(0, 3).forEach(call -> cluster.call(0, daily.call(0)));
        cluster.call(0, slots.call(0));
        cluster.time.advance(SECOND);

        IntStream.rangeClosed(1, 60_000).forEach(caller -> cluster.call(0, daily.call(caller)));

        assertThat(cluster.client(0).size()).isBetween(19_000, 20_001);
        assertThat(List.of(cluster.call(0, daily.call(0)), cluster.call(0, slots.call(0))))
                .hasOnlyElementsOfType(LimitResult.Refused.class);
    }

    @Test
    void nothingIsLeftOfBucketsThatAreNoLongerUsed() {
        ShareSimulation cluster = new ShareSimulation(1).start(3);
        for (String limit : List.of("100/s burst 500", "2/m", "100000/s", "5/m, 2 concurrent")) {
            Rules rules = Rules.of(limit.replaceAll("\\W", ""), limit, "unlimited", "local-shares=true");
            for (int call = 0; call < 600; call++) {
                if (cluster.call(cluster.anyNode(), rules.request(call % 3, 2))
                        instanceof LimitResult.Admitted admitted) {
                    admitted.tickets().get(0).close();
                }
            }
        }
        assertThat(cluster.nodes).allMatch(node -> node.client.size() > 0);

        cluster.time.advance(90 * SECOND);

        assertThat(cluster.nodes).allMatch(node -> node.client.size() == 0);
    }
}
