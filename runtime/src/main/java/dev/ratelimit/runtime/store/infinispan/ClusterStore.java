package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Clock;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.SteadyClock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.infinispan.AdvancedCache;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.container.DataContainer;
import org.infinispan.factories.threads.NonBlockingThreadPoolExecutorFactory;
import org.infinispan.functional.FunctionalMap.ReadWriteMap;
import org.infinispan.functional.impl.FunctionalMapImpl;
import org.infinispan.functional.impl.ReadWriteMapImpl;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.partitionhandling.PartitionHandling;
import org.jspecify.annotations.Nullable;

/**
 * Buckets in two distributed caches, each updated atomically at its owner: a bounded one for callers, and one for
 * global buckets, which a flood of keys therefore cannot evict.
 */
public final class ClusterStore implements SharedStore {

    /** A write that was sent before a bucket refilled may still be on its way. */
    private static final long SWEEP_SLACK_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final int WARM_UP_WRITES = 16;

    private record Buckets(AdvancedCache<BucketKey, Stored> cache, ReadWriteMap<BucketKey, Stored> map) {}

    private final Clock clock;
    private final Membership membership;
    private final Fellowship fellowship;
    private final DefaultCacheManager manager;
    private final Buckets perKey;
    private final Buckets global;

    private ClusterStore(ClusterSettings settings, SteadyClock clock) {
        this.clock = clock;
        this.membership = new Membership(clock);
        this.fellowship = new Fellowship(clock, membership);
        Stack stack = new Stack(settings, fellowship);
        this.manager = new DefaultCacheManager(configure(stack).build(), false);
        stack.checkInstalled(manager.getCacheManagerConfiguration());
        try {
            manager.start();
            this.global = buckets("global", distributed(settings));
            ConfigurationBuilder bounded = distributed(settings);
            bounded.memory().maxCount(settings.maxKeys());
            this.perKey = buckets("per-key", bounded);
        } catch (RuntimeException e) {
            manager.stop();
            throw e;
        }
    }

    /** Joins the cluster, or founds it, and returns once this node has its copies and the cluster's time. */
    public static ClusterStore start(ClusterSettings settings, SteadyClock clock) {
        ClusterStore store = new ClusterStore(settings, clock);
        store.warmUp();
        return store;
    }

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        try {
            return bucketsOf(key).map().eval(key, new Apply(write)).thenApply(met -> met == null ? null : met.state());
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public Object ownersOf(BucketKey key) {
        return bucketsOf(key)
                .cache()
                .getDistributionManager()
                .getCacheTopology()
                .getDistribution(key)
                .writeOwners();
    }

    @Override
    public boolean isUsable() {
        return membership.seesHalf();
    }

    @Override
    public int nodes() {
        return membership.nodes();
    }

    @Override
    public int shares() {
        return membership.stable();
    }

    @Override
    public long keys() {
        return perKey.cache().getDataContainer().sizeIncludingExpired();
    }

    @Override
    public void sweep() {
        long before = clock.nanos() - SWEEP_SLACK_NANOS;
        DataContainer<BucketKey, Stored> copies = perKey.cache().getDataContainer();
        copies.iteratorIncludingExpired().forEachRemaining(seen -> {
            if (seen.getValue().state().isExpired(before)) {
                copies.compute(
                        seen.getKey(),
                        (key, entry, factory) ->
                                entry == null || entry.getValue().state().isExpired(before) ? null : entry);
            }
        });
    }

    @Override
    public CompletionStage<Void> clear() {
        return CompletableFuture.allOf(
                perKey.cache().clearAsync(), global.cache().clearAsync());
    }

    @Override
    public void close() {
        if (manager.getStatus().allowInvocations()) {
            fellowship.sayGoodbye();
        }
        manager.stop();
    }

    /** For tests that cut the network. */
    DefaultCacheManager manager() {
        return manager;
    }

    private Buckets bucketsOf(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }

    private Buckets buckets(String name, ConfigurationBuilder configuration) {
        manager.defineConfiguration(name, configuration.build());
        AdvancedCache<BucketKey, Stored> cache =
                manager.<BucketKey, Stored>getCache(name).getAdvancedCache();
        return new Buckets(cache, ReadWriteMapImpl.create(FunctionalMapImpl.create(cache)));
    }

    /** The first write loads hundreds of classes, which would cost the first request its store.timeout. */
    private void warmUp() {
        Limits limits = Limits.of(Limit.of(1, Duration.ofSeconds(1), 1));
        Write harmless = new Write(limits, clock.nanos(), 0, false, List.of(new Op.Pause(0)));
        CompletableFuture.allOf(IntStream.range(0, WARM_UP_WRITES)
                        .mapToObj(i -> apply(BucketKey.perKey((long) i << 32, 0), harmless)
                                .toCompletableFuture())
                        .toArray(CompletableFuture<?>[]::new))
                .handle((done, failure) -> failure == null)
                .completeOnTimeout(false, 5, TimeUnit.SECONDS)
                .join();
    }

    private static GlobalConfigurationBuilder configure(Stack stack) {
        GlobalConfigurationBuilder global = Managers.global();
        stack.install(global);
        global.serialization().addContextInitializer(new Schema());
        // When this queue is full, Infinispan can deadlock. The near side bounds the work instead.
        int threads = Runtime.getRuntime().availableProcessors();
        global.nonBlockingThreadPool()
                .threadPoolFactory(NonBlockingThreadPoolExecutorFactory.create(threads, Integer.MAX_VALUE));
        return global;
    }

    private static ConfigurationBuilder distributed(ClusterSettings settings) {
        ConfigurationBuilder cache = Managers.cache();
        cache.clustering()
                .cacheMode(CacheMode.DIST_SYNC)
                .remoteTimeout(10, TimeUnit.SECONDS)
                .hash()
                .numOwners(settings.owners());
        cache.clustering()
                .partitionHandling()
                .whenSplit(PartitionHandling.ALLOW_READ_WRITES)
                .mergePolicy(new MostUsedWins());
        return cache;
    }
}
