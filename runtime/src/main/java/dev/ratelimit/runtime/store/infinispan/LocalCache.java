package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.LocalStore;
import java.util.concurrent.ConcurrentMap;
import org.infinispan.Cache;
import org.infinispan.cache.impl.AbstractDelegatingCache;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.manager.DefaultCacheManager;

/** The cache of a node that is alone. It opens no port. */
public final class LocalCache implements AutoCloseable {

    private final DefaultCacheManager manager;
    private final Cache<BucketKey, LocalStore.Cell> perKey;
    private final Evictions evictions;

    private LocalCache(long maxKeys) {
        manager = new DefaultCacheManager(Managers.global().build());
        ConfigurationBuilder simple = Managers.cache();
        simple.simpleCache(true).memory().maxCount(maxKeys);
        manager.defineConfiguration("per-key", simple.build());
        Cache<BucketKey, LocalStore.Cell> cache = manager.getCache("per-key");
        evictions = Evictions.of(cache);
        // The wrappers only convert keys and values, and ours are held as they are.
        perKey = AbstractDelegatingCache.unwrapCache(cache);
    }

    public static LocalCache start(long maxKeys) {
        return Managers.withOwnLoader(() -> new LocalCache(maxKeys));
    }

    public ConcurrentMap<BucketKey, LocalStore.Cell> perKey() {
        return perKey;
    }

    public long keys() {
        return perKey.getAdvancedCache().getDataContainer().sizeIncludingExpired();
    }

    /** The buckets evicted for want of room. */
    public long evictions() {
        return evictions.count();
    }

    @Override
    public void close() {
        manager.stop();
    }
}
