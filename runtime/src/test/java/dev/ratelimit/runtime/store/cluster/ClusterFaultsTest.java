package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.Calls.spend;
import static dev.ratelimit.runtime.store.cluster.Calls.take;
import static dev.ratelimit.runtime.store.cluster.Calls.used;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.file.LoggedLines;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jgroups.protocols.TCPPING;
import org.junit.jupiter.api.Test;

class ClusterFaultsTest {

    @Test
    void aRollingRestartKeepsBucketsAndTimeAndLeavesNothingBehind() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        try (TestCluster cluster = TestCluster.start(3)) {
            cluster.clock(0).advance(Duration.ofDays(400).toNanos());
            List<BucketKey> keys = spend(cluster, 0, 100, 20);

            for (int node = 0; node < 3; node++) {
                long time = cluster.clock(node).nanos();
                cluster.stop(node);
                assertThat(TestCluster.isFree(cluster.port(node))).isTrue();
                cluster.startNode(node);
                assertThat(cluster.clock(node).nanos()).isGreaterThan(time);
            }
            cluster.stop(0);
            cluster.stop(1);

            TestCluster.await("the last leave", () -> cluster.store(2).nodes() == 1);
            assertThat(keys).allMatch(key -> used(cluster, 2, key) == 20);
            assertThat(cluster.store(2).topology().nodes().dividing()).isOne();
            assertThat(cluster.store(2).topology().isUsable()).isTrue();
        }
        TestCluster.await(
                "the threads to end",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .allMatch(thread -> before.contains(thread) || isOfTheJdk(thread)));
    }

    @Test
    void fullNodesThatHandOverKeepTheBucketsThatRefuse() {
        try (TestCluster cluster = TestCluster.start(3, 1_000)) {
            List<BucketKey> drained =
                    Stream.generate(cluster::newKey).limit(100).toList();
            drained.forEach(key -> take(cluster, 0, key, 50).join());
            assertThat(drained).noneMatch(key -> take(cluster, 1, key, 1).join());

            for (int node = 0; node < 3; node++) {
                for (int i = 0; i < 2_000; i++) {
                    take(cluster, i % 3, cluster.newKey(), 1).join();
                }
                ClusterStore leaving = cluster.store(node);
                TestCluster.await("an eviction", () -> leaving.size().evicted() > 0);
                cluster.stop(node);
                cluster.startNode(node);
                cluster.awaitSettled();
            }

            assertThat(drained).map(key -> used(cluster, 0, key)).containsOnly(50L);
        }
    }

    @Test
    void nodesStartedTogetherFormOneClusterThatOutlivesItsCoordinator() {
        try (TestCluster cluster = new TestCluster(3, 1_000)) {
            IntStream.range(0, 3)
                    .mapToObj(node ->
                            CompletableFuture.runAsync(() -> cluster.startNode(node), task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            cluster.awaitSettled();
            int coordinator = IntStream.range(0, 3)
                    .filter(node -> cluster.store(node).caches().manager().isCoordinator())
                    .findFirst()
                    .orElseThrow();
            int survivor = (coordinator + 1) % 3;
            List<BucketKey> keys = spend(cluster, survivor, 100, 20);

            cluster.kill(coordinator);
            cluster.awaitSettled();

            assertThat(keys).allMatch(key -> used(cluster, survivor, key) == 20);
            assertThat(cluster.store(survivor).topology().nodes().dividing()).isEqualTo(3);
            assertThat(cluster.store(survivor).topology().isUsable()).isTrue();
            cluster.clock(survivor).advance(Duration.ofSeconds(2).toNanos());
            TestCluster.await(
                    "the whole limit to be used",
                    () -> cluster.store(survivor)
                            .topology()
                            .nodes()
                            .onThisSide(Calls.FIFTY_A_DAY)
                            .equals(Calls.FIFTY_A_DAY));
        }
    }

    @Test
    void bucketsThatAreWrittenDuringAMergeKeepWhatWasMostUsed() {
        try (TestCluster cluster = TestCluster.start(3)) {
            List<BucketKey> keys = spend(cluster, 0, 60, 1);
            cluster.isolate(2);
            keys.forEach(key -> take(cluster, 0, key, 29).join());

            CompletableFuture<Void> healed = CompletableFuture.runAsync(cluster::heal);
            for (int turn = 0; turn < 1_000_000 && !healed.isDone(); turn++) {
                Write costsNothing =
                        new Write(Calls.FIFTY_A_DAY, cluster.clock(0).nanos(), 0, false, List.of(new Op.Pause(0)));
                cluster.store(0)
                        .apply(keys.get(turn % keys.size()), costsNothing)
                        .toCompletableFuture()
                        .join();
            }
            healed.join();

            assertThat(keys).map(key -> used(cluster, 2, key)).containsOnly(30L);
        }
    }

    @Test
    void aSplitStopsTheSmallSideAndTheMergeKeepsWhatWasMostUsed() {
        try (TestCluster cluster = TestCluster.start(3)) {
            List<BucketKey> moreOnTheSmallSide = spend(cluster, 0, 30, 1);
            List<BucketKey> moreOnTheLargeSide = spend(cluster, 0, 30, 1);

            cluster.isolate(2);
            assertThat(cluster.store(0).topology().isUsable()).isTrue();
            assertThat(cluster.store(2).topology().isUsable()).isFalse();
            assertThat(cluster.store(2).topology().nodes().dividing()).isEqualTo(3);
            TestCluster.await(
                    "the large side to leave a third unused",
                    () -> cluster.store(0)
                                    .topology()
                                    .nodes()
                                    .onThisSide(Calls.FIFTY_A_DAY)
                                    .get(0)
                                    .burst()
                            == 33);
            moreOnTheSmallSide.forEach(
                    key -> take(cluster, 2, key, 40 - used(cluster, 2, key)).join());
            moreOnTheLargeSide.forEach(key -> take(cluster, 0, key, 29).join());
            List<BucketKey> onlyOnTheSmallSide = spend(cluster, 2, 30, 7);
            List<BucketKey> onlyOnTheLargeSide = spend(cluster, 1, 30, 8);
            cluster.heal();

            for (int node : List.of(0, 1, 2)) {
                assertThat(cluster.store(node).topology().isUsable()).isTrue();
                assertThat(moreOnTheSmallSide)
                        .map(key -> used(cluster, node, key))
                        .containsOnly(40L);
                assertThat(moreOnTheLargeSide)
                        .map(key -> used(cluster, node, key))
                        .containsOnly(30L);
                assertThat(onlyOnTheSmallSide)
                        .map(key -> used(cluster, node, key))
                        .containsOnly(7L);
                assertThat(onlyOnTheLargeSide)
                        .map(key -> used(cluster, node, key))
                        .containsOnly(8L);
            }
        }
    }

    @Test
    void aMergeDoesNotWarnThatOneSideIsIgnored() {
        // As in an application. Outside one, every level is on, and then nothing is filtered.
        Logger infinispan = Logger.getLogger("org.infinispan");
        infinispan.setLevel(Level.INFO);
        try (TestCluster cluster = TestCluster.start(2);
                LoggedLines log = new LoggedLines(infinispan.getName())) {
            cluster.isolate(1);
            cluster.heal();

            assertThat(log.at("WARN")).noneMatch(line -> line.contains("Ignoring cache topology"));
        } finally {
            infinispan.setLevel(null);
        }
    }

    @Test
    void oneOfTwoFailsItsWritesToASilentPeerAndThenCarriesOn() {
        try (TestCluster cluster = TestCluster.start(2)) {
            BucketKey key = cluster.keyOwnedBy(1);
            take(cluster, 0, key, 20).join();

            cluster.silence(1);
            List<CompletableFuture<Boolean>> abandoned =
                    List.of(take(cluster, 0, key, 1), take(cluster, 0, cluster.keyOwnedBy(0), 1));
            assertThat(abandoned).noneMatch(CompletableFuture::isDone);
            TestCluster.await(
                    "the peer to be dropped",
                    () -> cluster.store(0).nodes() == 1 && cluster.store(1).nodes() == 1);

            assertThat(abandoned).allMatch(CompletableFuture::isCompletedExceptionally);
            assertThat(cluster.store(0).topology().isUsable()).isTrue();
            assertThat(cluster.store(0).topology().nodes().dividing()).isEqualTo(2);
            assertThat(used(cluster, 0, key)).isEqualTo(20);

            ClusterStore closed = cluster.store(0);
            cluster.stop(0);
            assertThat(closed.apply(key, take(Calls.FIFTY_A_DAY, cluster.clock(0), 1)))
                    .failsWithin(Duration.ofSeconds(10))
                    .withThrowableOfType(ExecutionException.class);
        }
    }

    @Test
    void aSilentNodeIsToldFromTheOthersLongBeforeItIsDropped() {
        try (TestCluster cluster = new TestCluster(3, 100)) {
            IntStream.range(0, 3)
                    .forEach(node -> cluster.startNode(node, cluster.settings(node, 1, Duration.ofSeconds(1))));
            cluster.awaitSettled();
            ClusterStore store = cluster.store(0);
            BucketKey onSilent = cluster.keyOwnedBy(2);
            BucketKey elsewhere = cluster.keyNotOn(2);

            cluster.silence(2);
            TestCluster.await("the silence to be noticed", () -> {
                assertThat(store.topology().isSilent(elsewhere)).isFalse();
                return store.topology().isSilent(onSilent);
            });

            assertThat(store.nodes()).isEqualTo(3);
            cluster.heal();
            TestCluster.await("the node to be heard", () -> !store.topology().isSilent(onSilent));
        }
    }

    @Test
    void aNodeIsNotUsableUntilItHasFoundMoreThanHalfOfThoseExpected() {
        try (TestCluster cluster = new TestCluster(2, 100)) {
            ClusterStore first = cluster.startNode(0, cluster.settings(0, 3, Duration.ofMinutes(1)));
            assertThat(first.topology().isUsable()).isFalse();
            assertThat(first.topology().nodes().dividing()).isEqualTo(3);
            assertThat(first.topology().whyUnusable()).isNull();

            cluster.clock(0).advance(Duration.ofSeconds(30).toNanos());
            assertThat(first.topology().whyUnusable())
                    .contains("only 1 of", "expected-nodes=3", "127.0.0.1:" + cluster.port(1));

            cluster.startNode(1, cluster.settings(1, 3, Duration.ofMinutes(1)));
            TestCluster.await(
                    "both to be usable",
                    () -> first.topology().isUsable()
                            && cluster.store(1).topology().isUsable());
        }
    }

    @Test
    void nodesThatStartedApartAreNotUsableUntilTheirCachesHaveMerged() {
        try (TestCluster cluster = new TestCluster(2, 100)) {
            ClusterStore first = cluster.startNode(0, cluster.settings(0, 3, Duration.ofMinutes(1)));
            cluster.silence(0);
            ClusterStore second = cluster.startNode(1, cluster.settings(1, 3, Duration.ofMinutes(1)));
            assertThat(List.of(first, second))
                    .noneMatch(store -> store.topology().isUsable());

            CompletableFuture<Void> healed =
                    CompletableFuture.runAsync(cluster::heal, task -> new Thread(task).start());
            TestCluster.await("one to be usable", first.topology()::isUsable);

            assertThat(first.caches().perKey().members()).isEqualTo(2);
            healed.join();
        }
    }

    @Test
    void aNodeThatHasGoneIsNotDialledForEver() {
        try (TestCluster cluster = new TestCluster(2, 100)) {
            cluster.startNode(
                    0,
                    new ClusterSettings(
                            "test", "test", List.of(), TestCluster.LOOPBACK, cluster.port(0), 2, 100, null, false));
            cluster.startNode(1);
            cluster.awaitSettled();
            TCPPING discovery = cluster.channel(0).getProtocolStack().findProtocol(TCPPING.class);
            cluster.stop(1);
            assertThat(discovery.getDynamicHostList()).contains(":" + cluster.port(1));

            TestCluster.await("its address to be forgotten", () -> {
                cluster.clock(0).advance(Duration.ofSeconds(10).toNanos());
                return !discovery.getDynamicHostList().contains(":" + cluster.port(1));
            });
        }
    }

    private static boolean isOfTheJdk(Thread thread) {
        return thread.getName().startsWith("ForkJoinPool.commonPool")
                || thread.getName().equals("CompletableFutureDelayScheduler");
    }
}
