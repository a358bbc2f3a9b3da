package dev.ratelimit.runtime.store.cluster;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Writes for tests, on a bucket that refills too slowly to matter. */
public final class Calls {

    public static final Limits FIFTY_A_DAY = Limits.of(RateLimit.of(50, Duration.ofDays(1), 50));

    private Calls() {}

    public static Write take(Limits limits, Clock clock, long cost) {
        return new Write(limits, clock.nanos(), 0, true, List.of(Op.Take.of(cost)));
    }

    public static CompletableFuture<Boolean> take(TestCluster cluster, int node, BucketKey key, long cost) {
        Write write = take(FIFTY_A_DAY, cluster.clock(node), cost);
        return cluster.store(node)
                .apply(key, write)
                .thenApply(met -> write.applyTo(met).decisions().get(0) instanceof Decision.Granted)
                .toCompletableFuture();
    }

    public static long used(TestCluster cluster, int node, BucketKey key) {
        Write read = new Write(FIFTY_A_DAY, cluster.clock(node).nanos(), 0, false, List.of(new Op.Read()));
        BucketState state =
                cluster.store(node).apply(key, read).toCompletableFuture().join();
        return state == null ? 0 : state.levels().get(0).roundedUp();
    }

    /** New buckets, half of them global, each with that much taken. */
    public static List<BucketKey> spend(TestCluster cluster, int node, int buckets, long cost) {
        List<BucketKey> keys = IntStream.range(0, buckets)
                .mapToObj(i -> new BucketKey(cluster.newKey().high(), i))
                .toList();
        keys.forEach(key -> take(cluster, node, key, cost).join());
        return keys;
    }
}
