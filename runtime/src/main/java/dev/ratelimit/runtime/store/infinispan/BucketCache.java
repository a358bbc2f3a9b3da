package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.infinispan.AdvancedCache;
import org.infinispan.Cache;
import org.infinispan.container.entries.InternalCacheEntry;
import org.infinispan.container.impl.InternalDataContainer;
import org.infinispan.distribution.DistributionManager;
import org.infinispan.distribution.LocalizedCacheTopology;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.functional.FunctionalMap.ReadWriteMap;
import org.infinispan.functional.impl.FunctionalMapImpl;
import org.infinispan.functional.impl.ReadWriteMapImpl;
import org.infinispan.remoting.transport.Address;
import org.infinispan.topology.CacheTopology;
import org.jspecify.annotations.Nullable;

/** One distributed cache of encoded bucket states. */
final class BucketCache {

    private final AdvancedCache<BucketKey, Stored> cache;
    private final ReadWriteMap<BucketKey, Stored> functions;
    private final DistributionManager distribution;
    private final InternalDataContainer<BucketKey, Stored> copies;

    @SuppressWarnings("unchecked")
    BucketCache(Cache<BucketKey, Stored> cache) {
        this.cache = cache.getAdvancedCache();
        this.functions = ReadWriteMapImpl.create(FunctionalMapImpl.create(this.cache));
        this.distribution = this.cache.getDistributionManager();
        this.copies = ComponentRegistry.componentOf(cache, InternalDataContainer.class);
    }

    CompletableFuture<@Nullable BucketState> apply(BucketKey key, Write write) {
        return functions.eval(key, new Apply(write)).thenApply(met -> met == null ? null : met.state());
    }

    /** The primary owner comes first. */
    List<Address> ownersOf(BucketKey key) {
        return distribution.getCacheTopology().getDistribution(key).writeOwners();
    }

    /** Whether every bucket has all the copies that the present nodes can hold, and none is on the move. */
    boolean isSettled(int nodes) {
        LocalizedCacheTopology topology = distribution.getCacheTopology();
        if (topology.getPhase() != CacheTopology.Phase.NO_REBALANCE
                || topology.getMembers().size() > nodes) {
            return false;
        }
        int wanted = Math.min(
                cache.getCacheConfiguration().clustering().hash().numOwners(),
                topology.getMembers().size());
        return IntStream.range(0, topology.getNumSegments())
                .allMatch(segment ->
                        topology.getSegmentDistribution(segment).readOwners().size() == wanted);
    }

    long copiesHeld() {
        return copies.sizeIncludingExpired();
    }

    /**
     * Drops this node's copies that were full by then. That needs no message, since each owner sweeps its own and a full
     * bucket equals none. Iterating is no use of an entry, and the second look is atomic with the removal: a write that
     * races with it is either seen or puts the entry back.
     */
    void dropFullSince(long nanos) {
        for (Iterator<InternalCacheEntry<BucketKey, Stored>> all = copies.iteratorIncludingExpired(); all.hasNext(); ) {
            InternalCacheEntry<BucketKey, Stored> seen = all.next();
            if (isFull(seen, nanos)) {
                copies.compute(
                        seen.getKey(), (key, held, factory) -> held == null || isFull(held, nanos) ? null : held);
            }
        }
    }

    CompletableFuture<Void> clear() {
        return cache.clearAsync();
    }

    private static boolean isFull(InternalCacheEntry<BucketKey, Stored> entry, long nanos) {
        return entry.getValue().emptyAtNanos() < nanos;
    }
}
