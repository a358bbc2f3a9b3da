package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.room.EvictableBuckets;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.infinispan.Cache;
import org.infinispan.container.impl.InternalDataContainer;
import org.infinispan.factories.ComponentRegistry;
import org.jspecify.annotations.Nullable;

/**
 * The copies of buckets that this node holds for one cache. Nothing here sends a message: each owner keeps its own. Writes
 * go on meanwhile, so a pass over the copies may miss one or see an older state.
 */
public final class LocalCopies implements EvictableBuckets {
    private final InternalDataContainer<BucketKey, StoredState> container;

    @SuppressWarnings("unchecked")
    LocalCopies(Cache<BucketKey, StoredState> cache) {
        container = ComponentRegistry.componentOf(cache, InternalDataContainer.class);
    }

    @Override
    public long count() {
        return container.sizeIncludingExpired();
    }

    public @Nullable StoredState get(BucketKey key) {
        var entry = container.peek(key);
        return entry == null ? null : entry.getValue();
    }

    public void forEach(BiConsumer<BucketKey, StoredState> action) {
        container.iteratorIncludingExpired().forEachRemaining(entry -> action.accept(entry.getKey(), entry.getValue()));
    }

    /** A sample spans all segments, because callers can choose keys that fall into one. */
    @Override
    public void dropIf(long oneIn, Predicate<Held> unwanted) {
        AtomicLong seen = new AtomicLong();
        forEach((key, stored) -> {
            SavedBucket bucket = seen.getAndIncrement() % oneIn == 0 ? stored.readable(key) : null;
            if (bucket != null
                    && unwanted.test(new Held(
                            key,
                            bucket.state(),
                            bucket.drained(),
                            bucket.state().atNanos()))) {
                drop(key, stored);
            }
        });
    }

    /** Drops a copy unless it has changed. A write that races with this puts it back. */
    private void drop(BucketKey key, StoredState seen) {
        container.compute(key, (same, held, factory) -> held != null && seen.equals(held.getValue()) ? null : held);
    }

    /** A full bucket equals none. */
    public void dropFullSince(long nanos) {
        forEach((key, stored) -> {
            if (stored.emptyAtNanos() < nanos) {
                drop(key, stored);
            }
        });
    }
}
