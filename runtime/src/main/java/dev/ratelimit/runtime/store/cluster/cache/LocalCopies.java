package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.infinispan.Cache;
import org.infinispan.container.impl.InternalDataContainer;
import org.infinispan.factories.ComponentRegistry;
import org.jspecify.annotations.Nullable;

/**
 * The copies of buckets that this node holds for one cache. Nothing here sends a message: each owner keeps its own. Writes
 * go on meanwhile, so a pass over the copies may miss one or see an older state.
 */
public final class LocalCopies {
    private final InternalDataContainer<BucketKey, StoredState> container;

    @SuppressWarnings("unchecked")
    LocalCopies(Cache<BucketKey, StoredState> cache) {
        container = ComponentRegistry.componentOf(cache, InternalDataContainer.class);
    }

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

    /** An even sample. It spans all segments, because callers can choose keys that fall into one. */
    public List<Map.Entry<BucketKey, StoredState>> oneIn(long stride) {
        List<Map.Entry<BucketKey, StoredState>> sample = new ArrayList<>();
        AtomicLong seen = new AtomicLong();
        forEach((key, stored) -> {
            if (seen.getAndIncrement() % stride == 0) {
                sample.add(Map.entry(key, stored));
            }
        });
        return sample;
    }

    /** Drops a copy unless it has changed or gone, and says whether it did. A write that races with this puts it back. */
    public boolean drop(BucketKey key, StoredState seen) {
        AtomicBoolean dropped = new AtomicBoolean();
        container.compute(key, (same, held, factory) -> {
            dropped.set(held != null && seen.equals(held.getValue()));
            return dropped.get() ? null : held;
        });
        return dropped.get();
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
