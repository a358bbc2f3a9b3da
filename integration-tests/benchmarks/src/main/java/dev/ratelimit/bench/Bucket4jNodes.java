package dev.ratelimit.bench;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.store.cluster.cache.PeerCaches;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.TimeMeter;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.proxy.AsyncProxyManager;
import io.github.bucket4j.distributed.proxy.optimization.NopeOptimizationListener;
import io.github.bucket4j.distributed.proxy.optimization.Optimizations;
import io.github.bucket4j.distributed.proxy.optimization.skiponzero.SkipSyncOnZeroOptimization;
import io.github.bucket4j.distributed.remote.CommandResult;
import io.github.bucket4j.distributed.remote.Request;
import io.github.bucket4j.grid.infinispan.InfinispanProxyManager;
import io.github.bucket4j.grid.infinispan.serialization.Bucket4jProtobufContextInitializer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.infinispan.functional.FunctionalMap.ReadWriteMap;
import org.jspecify.annotations.Nullable;

/** Bucket4j on Infinispan, in its fastest exact form for each work. Its entries never expire, which spares it work. */
final class Bucket4jNodes implements Nodes {
    static final String FLOODER = "flooder";

    private record Member(PeerCaches caches, AsyncProxyManager<String> perKey, AsyncProxyManager<String> global) {}

    private final List<Member> members = new ArrayList<>();
    private final LongAdder writes = new LongAdder();

    Bucket4jNodes(int count) throws IOException {
        for (ClusterSettings node : Loopback.cluster("bucket4j", count)) {
            PeerCaches caches = new PeerCaches(node, new Bucket4jProtobufContextInitializer());
            members.add(new Member(caches, counting(caches.perKey()), counting(caches.global())));
        }
    }

    static BucketConfiguration configuration(Work.@Nullable Rate rate) {
        Work.Rate given = requireNonNull(rate);
        return BucketConfiguration.builder()
                .addLimit(limit ->
                        limit.capacity(given.count()).refillGreedy(given.count(), Duration.ofSeconds(given.seconds())))
                .build();
    }

    @Override
    public List<Decider> deciders(Work work) {
        return members.stream()
                .map(member -> switch (work) {
                    case FAIR, KEYS, YEARLY -> both(member, work);
                    case HOT -> only(global(member, work));
                    case FLOOD ->
                        only(member.perKey
                                .builder()
                                .withOptimization(new SkipSyncOnZeroOptimization(
                                        NopeOptimizationListener.INSTANCE, TimeMeter.SYSTEM_MILLISECONDS))
                                .build(FLOODER, supplier(work.perKey)));
                    case PER_KEY, AMPLE, SLOW, MINUTE -> perKey(member, work);
                })
                .toList();
    }

    @Override
    public long writes() {
        return writes.sum();
    }

    @Override
    public void checkHealthy() {
        Sample.check(
                members.stream().allMatch(member -> member.caches.nodes() == members.size()),
                "Bucket4j's nodes do not all see each other");
    }

    @Override
    public void close() {
        members.forEach(member -> member.caches.close());
    }

    /** The caller's bucket and then the global one, giving the first token back if the second is refused. */
    private static Decider both(Member member, Work work) {
        Supplier<CompletableFuture<BucketConfiguration>> limit = supplier(work.perKey);
        AsyncBucketProxy global = global(member, work);
        return caller -> {
            AsyncBucketProxy own = member.perKey.getProxy(caller, limit);
            return own.tryConsume(1)
                    .thenCompose(first -> !first
                            ? completedFuture(false)
                            : global.tryConsume(1)
                                    .thenCompose(second -> second
                                            ? completedFuture(true)
                                            : own.addTokens(1).thenApply(done -> false)));
        };
    }

    private static Decider perKey(Member member, Work work) {
        Supplier<CompletableFuture<BucketConfiguration>> limit = supplier(work.perKey);
        return caller -> member.perKey.getProxy(caller, limit).tryConsume(1);
    }

    /** An optimization lives in its proxy, so the node keeps that proxy and does not even look it up. */
    private static Decider only(AsyncBucketProxy bucket) {
        return caller -> bucket.tryConsume(1);
    }

    private static AsyncBucketProxy global(Member member, Work work) {
        return member.global
                .builder()
                .withOptimization(Optimizations.batching())
                .build(work.policy(), supplier(work.global));
    }

    static Supplier<CompletableFuture<BucketConfiguration>> supplier(Work.@Nullable Rate rate) {
        BucketConfiguration configuration = configuration(rate);
        return () -> completedFuture(configuration);
    }

    /** The builder that replaces this constructor cannot make a subclass. */
    @SuppressWarnings("deprecation")
    private AsyncProxyManager<String> counting(ReadWriteMap<String, byte[]> map) {
        return new InfinispanProxyManager<String>(map) {
            @Override
            public <T> CompletableFuture<CommandResult<T>> executeAsync(String key, Request<T> request) {
                writes.increment();
                return super.executeAsync(key, request);
            }
        }.asAsync();
    }
}
