package dev.ratelimit.runtime.store.infinispan;

import java.util.concurrent.atomic.LongAdder;
import org.infinispan.Cache;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.notifications.Listener;
import org.infinispan.notifications.cachelistener.CacheNotifier;
import org.infinispan.notifications.cachelistener.annotation.CacheEntriesEvicted;
import org.infinispan.notifications.cachelistener.event.CacheEntriesEvictedEvent;

/** Counts a cache's evictions without Infinispan's statistics, which time every call. Public for Infinispan's reflection. */
@Listener
public final class Evictions {

    private final LongAdder count = new LongAdder();

    private Evictions() {}

    /** Goes straight to the notifier: a simple cache that knows of any listener announces every read. */
    static Evictions of(Cache<?, ?> cache) {
        Evictions evictions = new Evictions();
        ComponentRegistry.componentOf(cache, CacheNotifier.class).addListener(evictions);
        return evictions;
    }

    @CacheEntriesEvicted
    public void evicted(CacheEntriesEvictedEvent<?, ?> event) {
        count.add(event.getEntries().size());
    }

    long count() {
        return count.sum();
    }
}
