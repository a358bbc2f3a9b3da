package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterChannel;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.infinispan.manager.DefaultCacheManager;

/** This node's Infinispan: a cache of global buckets, which are never evicted, and one of per-key buckets. */
public record ClusterCaches(DefaultCacheManager manager, BucketCache global, BucketCache perKey) {
    /** Joins the cluster on that channel, and returns once this node has its copies of the buckets. */
    public static ClusterCaches start(ClusterSettings settings, ClusterChannel channel, Clock clock) {
        InfinispanLogFilter.STOPPING.remove(channel.nodeName());
        return InfinispanLogFilter.quietly(channel.nodeName(), () -> join(settings, channel, clock));
    }

    public BucketCache of(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }

    public void beginStop() {
        InfinispanLogFilter.STOPPING.add(
                manager.getCacheManagerConfiguration().transport().nodeName());
    }

    public void stop() {
        InfinispanLogFilter.quietly(
                manager.getCacheManagerConfiguration().transport().nodeName(), () -> {
                    manager.stop();
                    return manager;
                });
    }

    private static ClusterCaches join(ClusterSettings settings, ClusterChannel channel, Clock clock) {
        DefaultCacheManager manager =
                ClusterConfiguration.manager(ClusterConfiguration.forBatches(), settings, channel);
        try {
            manager.start();
            return new ClusterCaches(
                    manager,
                    cache(manager, "global", settings, new Epochs(channel.peers(), clock)),
                    cache(manager, "per-key", settings, new Epochs(channel.peers(), clock)));
        } catch (RuntimeException e) {
            channel.sayGoodbye();
            manager.stop();
            channel.channel().close();
            throw e;
        }
    }

    private static BucketCache cache(
            DefaultCacheManager manager, String name, ClusterSettings settings, Epochs epochs) {
        CompletableFuture<BucketCache> cache = new CompletableFuture<>();
        MergedCopies onMerge = new MergedCopies(batch -> cache.thenAccept(started -> started.restore(batch)));
        cache.complete(new BucketCache(
                manager.createCache(name, ClusterConfiguration.distributed(settings, onMerge)), epochs));
        return cache.join();
    }

    /**
     * Infinispan finds its parts through the context class loader, and its threads keep that loader. Ours sees them all
     * and, unlike the application's, is not replaced at a live reload.
     */
    public static <T> T withOwnLoader(Supplier<T> action) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(ClusterCaches.class.getClassLoader());
        try {
            return action.get();
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
