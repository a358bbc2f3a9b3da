package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.store.cluster.Calls.take;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.QuotaCount;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.cache.PendingWrite;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.time.FakeTime;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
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

    /** As when both owners are killed while a write is on its way, and come back with their files. */
    @Test
    void aWriteThatBeginsABucketAfreshIsAddedToTheLostCopyOfItsEpoch() {
        cluster.startNode(0);
        cluster.startNode(1);
        cluster.awaitSettled();
        BucketKey key = cluster.keyOwnedBy(1);
        Limits limits = Rules.of("100 per calendar month", "unlimited")
                .bucket(0, new FakeTime())
                .limits();
        LongFunction<Write> call = stamp -> new Write(
                        limits, 0, stamp, false, List.of(Op.Take.of(1)), new OpenCalls.Report(9, 0, InProgress.NONE))
                .inEpoch(77);
        BucketState lost =
                call.apply(2).applyTo(call.apply(1).applyTo(null).state()).state();

        cluster.store(0)
                .caches()
                .perKey()
                .apply(List.of(new PendingWrite(key, call.apply(3))))
                .join();

        assertThat(copy(0, key).merge(lost).quotas().counts())
                .map(QuotaCount::used)
                .containsExactly(3L);
    }

    private BucketState copy(int node, BucketKey key) {
        return cluster.store(node).localCopy(key);
    }
}
