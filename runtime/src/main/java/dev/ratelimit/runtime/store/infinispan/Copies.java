package dev.ratelimit.runtime.store.infinispan;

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

/** The copies of buckets that this node holds for one cache. Nothing here sends a message: each owner keeps its own. */
final class Copies {
    private final InternalDataContainer<BucketKey, Stored> container;

    @SuppressWarnings("unchecked")
    Copies(Cache<BucketKey, Stored> cache) {
        container = ComponentRegistry.componentOf(cache, InternalDataContainer.class);
    }

    long count() {
        return container.sizeIncludingExpired();
    }

    void forEach(BiConsumer<BucketKey, Stored> action) {
        container.iteratorIncludingExpired().forEachRemaining(entry -> action.accept(entry.getKey(), entry.getValue()));
    }

    /** An even sample. It spans all segments, because callers can choose keys that fall into one. */
    List<Map.Entry<BucketKey, Stored>> oneIn(long stride) {
        List<Map.Entry<BucketKey, Stored>> sample = new ArrayList<>();
        AtomicLong seen = new AtomicLong();
        forEach((key, stored) -> {
            if (seen.getAndIncrement() % stride == 0) {
                sample.add(Map.entry(key, stored));
            }
        });
        return sample;
    }

    /** Drops a copy unless it has changed or gone, and says whether it did. A write that races with this puts it back. */
    boolean drop(BucketKey key, Stored seen) {
        AtomicBoolean dropped = new AtomicBoolean();
        container.compute(key, (same, held, factory) -> {
            dropped.set(held != null && seen.equals(held.getValue()));
            return dropped.get() ? null : held;
        });
        return dropped.get();
    }

    /** A full bucket equals none. */
    void dropFullSince(long nanos) {
        forEach((key, stored) -> {
            if (stored.emptyAtNanos() < nanos) {
                drop(key, stored);
            }
        });
    }
}
