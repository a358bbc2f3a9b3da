package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.Calls.take;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvictedCopiesTest {

    private static final int MAX_KEYS = 40;

    private final TestCluster cluster = new TestCluster(2, MAX_KEYS);

    @AfterEach
    void stop() {
        cluster.close();
    }

    /** Only node 0 runs out of room. As the primary owner it forgets the 30 tokens, and as the backup it gets them back. */
    @ParameterizedTest
    @CsvSource({"0, 0, 40, 40", "0, 1, 40, 40", "1, 0, 40, 30", "1, 1, 10, 40"})
    void aWriteAfterAnEvictionLeavesBothCopiesTheSame(int primary, int sender, long cost, long used) {
        cluster.startNode(0);
        var members = cluster.settings(1).members();
        cluster.startNode(
                1,
                new ClusterSettings(
                        "test", "test", members, TestCluster.LOOPBACK, cluster.port(1), 2, 1_000, null, false));
        cluster.awaitSettled();
        List<BucketKey> keys = Stream.generate(() -> cluster.keyOwnedBy(primary))
                .limit(MAX_KEYS + 1)
                .toList();
        keys.forEach(key -> take(cluster, 0, key, 30).join());
        BucketKey oldest = keys.get(0);
        TestCluster.await("the eviction", () -> copy(0, oldest) == null);

        take(cluster, sender, oldest, cost).join();

        assertThat(List.of(0, 1))
                .map(node -> copy(node, oldest).levels().get(0).roundedUp())
                .containsExactly(used, used);
    }

    private BucketState copy(int node, BucketKey key) {
        return cluster.store(node).localCopy(key);
    }
}
