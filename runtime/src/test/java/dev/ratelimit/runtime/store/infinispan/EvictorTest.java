package dev.ratelimit.runtime.store.infinispan;

import static dev.ratelimit.runtime.store.infinispan.Calls.take;
import static dev.ratelimit.runtime.store.infinispan.Calls.used;
import static org.assertj.core.api.Assertions.assertThat;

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
    void theLongestUnusedGoFirstUnlessTheyRefused() {
        List<BucketKey> refusing = buckets(10, 50, 1);
        List<BucketKey> oldest = buckets(10, 1);
        List<BucketKey> newer = buckets(60, 1);
        TestCluster.await("an eighth to go", () -> store.keys() == 70 && store.evictions() == 10);

        assertThat(refusing).allMatch(key -> used(cluster, 0, key) == 50);
        assertThat(oldest).allMatch(key -> used(cluster, 0, key) == 0);
        assertThat(newer).allMatch(key -> used(cluster, 0, key) == 1);
    }

    @Test
    void bucketsThatHaveRefilledGoBeforeAnyAndAreNotCounted() {
        List<BucketKey> oldest = buckets(10, 50);
        buckets(10, 1);
        cluster.clock(0).advance(Duration.ofHours(1).toNanos());
        buckets(60, 1);
        TestCluster.await("an eighth to go", () -> store.keys() == 70);

        assertThat(oldest).allMatch(key -> used(cluster, 0, key) == 50);
        assertThat(store.evictions()).isZero();
    }

    @Test
    void bucketsThatAllRefuseAreStillBounded() {
        buckets(3 * MAX_KEYS, 50, 1);

        TestCluster.await("the eviction", () -> store.keys() <= MAX_KEYS && store.evictions() >= 2 * MAX_KEYS);
        assertThat(store.keys()).isGreaterThan(MAX_KEYS / 2);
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
