package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.Calls.take;
import static dev.ratelimit.runtime.store.cluster.Calls.used;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.cache.PendingWrite;
import dev.ratelimit.runtime.store.cluster.cache.StoredState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterStoreTest {

    private static final int MAX_KEYS = 500;
    private static final Limits FAST = Limits.of(RateLimit.of(1, Duration.ofSeconds(1), 1));

    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(3, MAX_KEYS);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @BeforeEach
    void clear() {
        cluster.store(0).clear().toCompletableFuture().join();
    }

    @Test
    void parallelCallsOverThreeNodesGetExactlyTheBurst() {
        for (BucketKey key :
                List.of(cluster.keyNotOn(0), cluster.keyNotOn(1), cluster.keyNotOn(2), BucketKey.global(7, 7))) {
            List<CompletableFuture<Boolean>> calls = IntStream.range(0, 300)
                    .parallel()
                    .mapToObj(i -> take(cluster, i % 3, key, 1))
                    .toList();

            assertThat(calls.stream().filter(CompletableFuture::join)).hasSize(50);
        }
    }

    @Test
    void batchesThatShareKeysInAnyOrderStayExactAndNeverDeadlock() {
        List<BucketKey> keys = Stream.generate(cluster::newKey).limit(40).toList();
        List<BucketKey> order = new ArrayList<>();
        IntStream.range(0, 60).forEach(i -> order.addAll(keys));
        Collections.shuffle(order, new Random(1));
        List<CompletableFuture<Boolean>> calls = IntStream.range(0, order.size())
                .parallel()
                .mapToObj(i -> take(cluster, i % 3, order.get(i), 1))
                .toList();

        Map<BucketKey, Long> admitted = IntStream.range(0, order.size())
                .filter(i -> calls.get(i).join())
                .mapToObj(order::get)
                .collect(Collectors.groupingBy(key -> key, Collectors.counting()));
        assertThat(admitted.values()).hasSize(40).containsOnly(50L);
    }

    @Test
    void aBatchWhoseKeysHaveMovedApartStillAnswersEachInOrder() {
        List<PendingWrite> writes = new ArrayList<>();
        for (int node = 0; node < 3; node++) {
            BucketKey key = cluster.keyOwnedBy(node);
            take(cluster, 0, key, node + 1).join();
            writes.add(new PendingWrite(key, take(Calls.FIFTY_A_DAY, cluster.clock(0), 1)));
        }
        cluster.store(0).caches().perKey().apply(writes).join();
        assertThat(writes).map(met -> met.join().levels().get(0).roundedUp()).containsExactly(1L, 2L, 3L);
    }

    @Test
    void allBucketsOfOneOwnerHaveTheSameBackup() {
        assertThat(Stream.generate(cluster::newKey)
                        .limit(500)
                        .map(cluster.store(0).topology()::ownersOf)
                        .distinct())
                .hasSize(3);
    }

    @Test
    void answersWithTheStateThatTheWriteMet() {
        BucketKey key = cluster.keyNotOn(0);
        Write write = take(Calls.FIFTY_A_DAY, cluster.clock(0), 3);

        assertThat(cluster.store(0).apply(key, write).toCompletableFuture().join())
                .isNull();
        assertThat(cluster.store(0).apply(key, write).toCompletableFuture().join())
                .isEqualTo(write.applyTo(null).state());
    }

    @Test
    void keepsTwoCopiesAndStoresNothingForARead() {
        assertThat(used(cluster, 0, cluster.keyNotOn(0))).isZero();
        take(cluster, 0, cluster.keyNotOn(0), 1).join();

        assertThat(IntStream.range(0, 3)
                        .mapToObj(node -> cluster.store(node).size().keys()))
                .containsExactly(0L, 1L, 1L);
    }

    @Test
    void nodesAgreeOnTheOwners() {
        BucketKey key = cluster.keyOwnedBy(1);

        assertThat(cluster.store(0).topology().ownersOf(key))
                .isEqualTo(cluster.store(2).topology().ownersOf(key))
                .isNotEqualTo(cluster.store(0).topology().ownersOf(cluster.keyNotOn(1)));
    }

    @Test
    void sweepsOnlyWhatHasBeenFullForAWhile() {
        BucketKey slow = cluster.newKey();
        take(cluster, 0, slow, 50).join();
        cluster.store(0)
                .apply(cluster.newKey(), take(FAST, cluster.clock(0), 1))
                .toCompletableFuture()
                .join();

        assertThat(copiesAfterSweeping(Duration.ofSeconds(10))).isEqualTo(4);
        assertThat(copiesAfterSweeping(Backend.KEPT_WHEN_FULL)).isEqualTo(2);
        assertThat(used(cluster, 1, slow)).isEqualTo(50);
    }

    @Test
    void aSweepNeverDropsAWriteThatRacesWithIt() {
        List<BucketKey> keys =
                Stream.generate(() -> cluster.keyOwnedBy(0)).limit(200).toList();
        keys.forEach(key -> cluster.store(0)
                .apply(key, take(FAST, cluster.clock(0), 1))
                .toCompletableFuture()
                .join());
        cluster.clock(0).advance(Duration.ofMinutes(1).toNanos());

        CompletableFuture<Void> sweeping =
                CompletableFuture.runAsync(() -> cluster.store(0).sweep());
        List<CompletableFuture<Boolean>> calls =
                keys.stream().map(key -> take(cluster, 0, key, 50)).toList();
        sweeping.join();

        assertThat(calls).allMatch(CompletableFuture::join);
        assertThat(keys).allMatch(key -> used(cluster, 1, key) == 50);
    }

    @Test
    void aFloodOfKeysEvictsNeitherAGlobalBucketNorOneThatKeepsRefusing() {
        BucketKey global = BucketKey.global(1, 1);
        BucketKey drained = cluster.keyNotOn(0);
        take(cluster, 0, global, 50).join();
        take(cluster, 0, drained, 50).join();

        for (int round = 0; round < 100; round++) {
            assertThat(take(cluster, 0, drained, 1).join()).isFalse();
            Stream.generate(() -> take(cluster, 0, cluster.newKey(), 1))
                    .limit(MAX_KEYS / 10)
                    .toList()
                    .forEach(CompletableFuture::join);
        }

        assertThat(used(cluster, 0, global)).isEqualTo(50);
        for (int node = 0; node < 3; node++) {
            ClusterStore store = cluster.store(node);
            TestCluster.await("the eviction", () -> store.size().keys() <= MAX_KEYS);
            assertThat(store.size().keys()).isGreaterThan(MAX_KEYS * 7 / 8);
            assertThat(cluster.store(node).size().evicted()).isGreaterThan(4 * MAX_KEYS);
        }
    }

    @Test
    void idleNodesCatchUpWithAClockThatIsAhead() {
        cluster.clock(2).advance(Duration.ofHours(1).toNanos());
        long ahead = cluster.clock(2).nanos();

        TestCluster.await(
                "one time",
                () -> cluster.clock(0).nanos() >= ahead && cluster.clock(1).nanos() >= ahead);

        assertThat(cluster.clock(0).nanos() - ahead)
                .isLessThan(Duration.ofMinutes(1).toNanos());
    }

    @Test
    void aBucketInANewerFormatFailsTheWriteAndIsLeftAlone() {
        BucketKey key = cluster.keyNotOn(0);
        StoredState newer = new StoredState(new byte[] {3, 0, 0});
        Map<BucketKey, StoredState> cache = cluster.store(0).caches().manager().getCache("per-key");
        cache.put(key, newer);

        assertThatThrownBy(() -> take(cluster, 0, key, 1).join()).hasStackTraceContaining("needs a newer release");
        assertThat(copiesAfterSweeping(Duration.ofHours(1))).isEqualTo(2);
        assertThat(cache.get(key)).isEqualTo(newer);
    }

    /** Keys of several owners go one by one, as they do during a rebalance. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aWriteThatFailsLeavesTheOthersOfItsBatchTheirOwnAnswers(int ownerOfTheGoodKey) {
        BucketKey bad = cluster.keyOwnedBy(1);
        BucketKey good = cluster.keyOwnedBy(ownerOfTheGoodKey);
        take(cluster, 0, good, 7).join();
        cluster.store(0).caches().manager().getCache("per-key").put(bad, new StoredState(new byte[] {3, 0, 0}));
        List<PendingWrite> batch = Stream.of(bad, good)
                .map(key -> new PendingWrite(key, take(Calls.FIFTY_A_DAY, cluster.clock(0), 1)))
                .toList();

        cluster.store(0).caches().perKey().apply(batch).join();
        assertThat(batch.get(0)
                        .handle((met, failure) -> cluster.store(0).topology().isFaultOfOneBucket(failure)))
                .isCompletedWithValue(true);
        assertThat(batch.get(1).join().levels().get(0).roundedUp()).isEqualTo(7);
        assertThat(used(cluster, 0, good)).isEqualTo(8);
    }

    private static long copiesAfterSweeping(Duration later) {
        long now = cluster.clock(0).nanos() + later.toNanos();
        long copies = 0;
        for (int node = 0; node < 3; node++) {
            cluster.clock(node).catchUp(now);
            cluster.store(node).sweep();
            copies += cluster.store(node).size().keys();
        }
        return copies;
    }
}
