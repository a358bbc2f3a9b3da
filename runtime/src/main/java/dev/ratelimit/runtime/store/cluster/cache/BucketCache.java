package dev.ratelimit.runtime.store.cluster.cache;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavedBucket;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.infinispan.AdvancedCache;
import org.infinispan.Cache;
import org.infinispan.cache.impl.InvocationHelper;
import org.infinispan.commands.CommandsFactory;
import org.infinispan.distribution.DistributionManager;
import org.infinispan.distribution.LocalizedCacheTopology;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.functional.EntryView.ReadWriteEntryView;
import org.infinispan.functional.Param;
import org.infinispan.functional.impl.Params;
import org.infinispan.interceptors.AsyncInterceptorChain;
import org.infinispan.interceptors.distribution.NonTxDistributionInterceptor;
import org.infinispan.interceptors.impl.EntryWrappingInterceptor;
import org.infinispan.remoting.transport.Address;
import org.infinispan.topology.CacheTopology;

/** One distributed cache of encoded bucket states. */
public final class BucketCache {
    private static final Params NO_STATISTICS = Params.create().addAll(Param.StatisticsMode.SKIP);

    private final AdvancedCache<BucketKey, StoredState> cache;
    private final CommandsFactory commands;
    private final InvocationHelper invocations;
    private final DistributionManager distribution;
    private final LocalCopies copies;
    private final ChangeTracking tracking;
    private final Epochs epochs;

    BucketCache(Cache<BucketKey, StoredState> cache, Epochs epochs) {
        this.epochs = epochs;
        this.cache = cache.getAdvancedCache();
        this.commands = ComponentRegistry.componentOf(cache, CommandsFactory.class);
        this.invocations = ComponentRegistry.componentOf(cache, InvocationHelper.class);
        this.distribution = this.cache.getDistributionManager();
        this.copies = new LocalCopies(cache);
        this.tracking = new ChangeTracking(copies);
        AsyncInterceptorChain chain = ComponentRegistry.componentOf(cache, AsyncInterceptorChain.class);
        chain.addInterceptorBefore(
                new StateReplication(commands, distribution, epochs), NonTxDistributionInterceptor.class);
        chain.addInterceptorBefore(tracking, EntryWrappingInterceptor.class);
    }

    /** From now on, puts the state of each copy that changes into this concurrent map. */
    public void trackChanges(Map<BucketKey, StoredState> changed) {
        tracking.into(changed);
    }

    /**
     * Answers each write, which must be to different buckets, and then completes with the nanoseconds that the slowest
     * answer took. It never throws or fails.
     * Commands that lock on several nodes deadlock with each other, so while the keys have different primary owners, or may
     * get them, each goes alone.
     */
    public CompletableFuture<Long> apply(List<PendingWrite> writes) {
        if (writes.size() == 1 || haveOneOwner(writes)) {
            return send(writes);
        }
        return writes.stream()
                .map(write -> send(List.of(write)))
                .reduce(completedFuture(0L), (a, b) -> a.thenCombine(b, Math::max));
    }

    private boolean haveOneOwner(List<PendingWrite> writes) {
        LocalizedCacheTopology topology = distribution.getCacheTopology();
        Address owner = topology.getDistribution(writes.get(0).key).primary();
        return topology.getPhase() == CacheTopology.Phase.NO_REBALANCE
                && writes.stream()
                        .allMatch(write -> Objects.equals(
                                owner, topology.getDistribution(write.key).primary()));
    }

    /** Builds the command of {@code evalMany}, because that method blocks. It never throws. */
    private <R> CompletableFuture<List<R>> invoke(
            Set<BucketKey> keys, Function<ReadWriteEntryView<BucketKey, StoredState>, R> function) {
        try {
            var command = commands.buildReadWriteManyCommand(
                    keys, function, NO_STATISTICS, cache.getKeyDataConversion(), cache.getValueDataConversion());
            return invocations.invokeAsync(command, keys.size());
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private CompletableFuture<Long> send(List<PendingWrite> writes) {
        long sentNanos = System.nanoTime();
        Map<BucketKey, Write> byKey = new LinkedHashMap<>();
        writes.forEach(pending -> byKey.put(pending.key, pending.write));
        return invoke(byKey.keySet(), new WriteBatch(byKey)).handle((met, failure) -> {
            long tookNanos = System.nanoTime() - sentNanos;
            if (failure == null) {
                answer(writes, met);
            } else {
                writes.forEach(pending -> pending.completeExceptionally(failure));
            }
            return tookNanos;
        });
    }

    private static void answer(List<PendingWrite> writes, List<WriteBatch.Met> answers) {
        Map<BucketKey, WriteBatch.Met> byKey = new HashMap<>();
        answers.forEach(met -> byKey.put(met.key(), met));
        for (PendingWrite pending : writes) {
            try {
                StoredState stored = requireNonNull(byKey.get(pending.key)).stored();
                pending.complete(stored == null ? null : stored.state());
            } catch (RuntimeException unreadable) {
                pending.completeExceptionally(unreadable);
            }
        }
    }

    /** Merges saved buckets, which must be of one segment, into their owners' copies. It never throws. */
    public CompletableFuture<?> restore(List<SavedBucket> buckets) {
        return restore(RestoreBatch.of(buckets));
    }

    CompletableFuture<?> restore(RestoreBatch batch) {
        return invoke(batch.states().keySet(), batch);
    }

    /** The keys of one segment always have the same owners. */
    public int segmentOf(BucketKey key) {
        return distribution.getCacheTopology().getSegment(key);
    }

    /** The primary owner comes first. */
    public List<?> ownersOf(BucketKey key) {
        return distribution.getCacheTopology().getDistribution(key).writeOwners();
    }

    /** The same owners, as the network stack names them. */
    public List<?> membersOwning(BucketKey key) {
        return distribution.getCacheTopology().getDistribution(key).writeOwners().stream()
                .map(Address::toExtendedUUID)
                .toList();
    }

    /** The nodes that use this cache together. After a merge, they lag behind the cluster's view. */
    public int members() {
        return distribution.getCacheTopology().getMembers().size();
    }

    /** In which this node counts now. */
    public long epoch() {
        return epochs.current(members());
    }

    /** Whether the copies from the sides of a split are being compared. A write made now may be overwritten. */
    public boolean isMerging() {
        return distribution.getCacheTopology().getPhase() == CacheTopology.Phase.CONFLICT_RESOLUTION;
    }

    /**
     * Whether every bucket has all the copies that the present nodes can hold, and none is on the move. A cache that lacks
     * one of them has yet to merge, and a node that leaves during a merge can stop others from joining.
     */
    public boolean isSettled(int nodes) {
        LocalizedCacheTopology topology = distribution.getCacheTopology();
        if (topology.getPhase() != CacheTopology.Phase.NO_REBALANCE
                || topology.getMembers().size() != nodes) {
            return false;
        }
        int wanted = Math.min(
                cache.getCacheConfiguration().clustering().hash().numOwners(),
                topology.getMembers().size());
        return IntStream.range(0, topology.getNumSegments())
                .allMatch(segment ->
                        topology.getSegmentDistribution(segment).readOwners().size() == wanted);
    }

    public LocalCopies copies() {
        return copies;
    }

    public CompletableFuture<Void> clear() {
        return cache.clearAsync();
    }

    /** It blocks. */
    public void forEachInCluster(BiConsumer<BucketKey, StoredState> action) {
        try (var entries = cache.entrySet().iterator()) {
            entries.forEachRemaining(entry -> action.accept(entry.getKey(), entry.getValue()));
        }
    }
}
