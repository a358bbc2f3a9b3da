package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.Calls.take;
import static dev.ratelimit.runtime.store.cluster.Calls.used;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.BucketKey;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The node is small enough that one sample holds all its buckets, so the order of eviction is exact. */
class EvictorTest {

    private static final int MAX_KEYS = 79;

    private final TestCluster cluster = TestCluster.start(1, MAX_KEYS);
    private final ClusterStore store = cluster.store(0);

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void theLongestUnusedGoFirstUnlessTheyAreDrained() {
        List<BucketKey> emptied = buckets(4, 50);
        List<BucketKey> refusing = buckets(3, 30, 30);
        List<BucketKey> paused = buckets(3, 1);
        long now = cluster.clock(0).nanos();
        Write pause = new Write(
                Calls.FIFTY_A_DAY,
                now,
                0,
                true,
                List.of(new Op.Pause(now + Duration.ofDays(1).toNanos())));
        paused.forEach(key -> store.apply(key, pause).toCompletableFuture().join());
        List<BucketKey> oldest = buckets(10, 1);
        List<BucketKey> newer = buckets(60, 1);
        TestCluster.await(
                "an eighth to go",
                () -> store.size().keys() == 70 && store.size().evicted() == 10);

        assertThat(emptied).allMatch(key -> used(cluster, 0, key) == 50);
        assertThat(refusing).allMatch(key -> used(cluster, 0, key) == 30);
        assertThat(paused).noneMatch(key -> take(cluster, 0, key, 1).join());
        assertThat(oldest).allMatch(key -> used(cluster, 0, key) == 0);
        assertThat(newer).allMatch(key -> used(cluster, 0, key) == 1);
    }

    @Test
    void bucketsThatHaveRefilledGoBeforeAnyAndAreNotCounted() {
        List<BucketKey> oldest = buckets(10, 50);
        buckets(10, 1);
        cluster.clock(0).advance(Duration.ofHours(1).toNanos());
        buckets(60, 1);
        TestCluster.await("an eighth to go", () -> store.size().keys() == 70);

        assertThat(oldest).allMatch(key -> used(cluster, 0, key) == 50);
        assertThat(store.size().evicted()).isZero();
    }

    @Test
    void aFloodOfDrainedKeysIsBoundedAndLeavesRoomForThoseInUse() {
        BucketKey active = cluster.newKey();
        for (int round = 0; round < 40; round++) {
            take(cluster, 0, active, 1).join();
            buckets(10, 50, 1);
            TestCluster.await("the eviction", () -> store.size().keys() <= MAX_KEYS);
        }

        assertThat(used(cluster, 0, active)).isEqualTo(40);
        TestCluster.await("the count", () -> store.size().evicted() >= 401 - MAX_KEYS);
        assertThat(store.size().keys()).isGreaterThan(MAX_KEYS / 2);
    }

    @Test
    void quotasAndLockoutsOutliveAFloodOfDrainedKeys() {
        Limits monthly = Rules.of("5 per calendar month", "unlimited")
                .bucket(0, cluster.clock(0))
                .limits();
        long now = cluster.clock(0).nanos();
        List<BucketKey> lasting = Stream.generate(cluster::newKey).limit(50).toList();
        for (int i = 0; i < lasting.size(); i++) {
            Op op = i % 2 == 0
                    ? Op.Take.of(3)
                    : new Op.Lock(now + Duration.ofDays(1).toNanos(), false);
            store.apply(lasting.get(i), new Write(monthly, now, 0, true, List.of(op)))
                    .toCompletableFuture()
                    .join();
        }

        for (int round = 0; round < 30; round++) {
            buckets(10, 50, 1);
            TestCluster.await("the eviction", () -> store.size().keys() <= MAX_KEYS);
        }

        assertThat(lasting).map(store::localCopy).doesNotContainNull();
    }

    @Test
    void aFloodIntoOneSegmentCostsTheOthersNothingWhenOnlyASampleIsRanked() {
        try (TestCluster large = TestCluster.start(1, 5_000)) {
            List<BucketKey> drained =
                    Stream.generate(large::newKey).limit(1_000).toList();
            drained.forEach(key -> take(large, 0, key, 50).join());
            for (long i = 0; i < 10_000; i++) {
                take(large, 0, BucketKey.perKey(i, 0), 1).join();
            }

            TestCluster.await("the eviction", () -> large.store(0).size().keys() <= 5_000);
            assertThat(drained).allMatch(key -> used(large, 0, key) == 50);
            assertThat(large.store(0).size().keys()).isGreaterThan(4_000);
        }
    }

    private List<BucketKey> buckets(int count, long... costs) {
        List<BucketKey> keys = Stream.generate(cluster::newKey).limit(count).toList();
        for (BucketKey key : keys) {
            for (long cost : costs) {
                take(cluster, 0, key, cost).join();
            }
        }
        return keys;
    }
}
