package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.function.BiConsumer;
import org.infinispan.Cache;
import org.infinispan.commons.util.IntSets;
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

    void forEachIn(int segment, BiConsumer<BucketKey, Stored> action) {
        container
                .iteratorIncludingExpired(IntSets.immutableSet(segment))
                .forEachRemaining(entry -> action.accept(entry.getKey(), entry.getValue()));
    }

    /** Drops a copy unless it has changed, and says whether it is gone. A write that races with this puts it back. */
    boolean drop(BucketKey key, Stored seen) {
        return container.compute(
                        key, (same, held, factory) -> held == null || seen.equals(held.getValue()) ? null : held)
                == null;
    }

    /** A full bucket equals none. */
    void dropFullSince(long nanos) {
        container.iteratorIncludingExpired().forEachRemaining(entry -> {
            Stored seen = entry.getValue();
            if (seen.emptyAtNanos() < nanos) {
                drop(entry.getKey(), seen);
            }
        });
    }
}
