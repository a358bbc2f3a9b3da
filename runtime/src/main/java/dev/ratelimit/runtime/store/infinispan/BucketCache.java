package dev.ratelimit.runtime.store.infinispan;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.infinispan.AdvancedCache;
import org.infinispan.Cache;
import org.infinispan.cache.impl.InvocationHelper;
import org.infinispan.commands.CommandsFactory;
import org.infinispan.distribution.DistributionManager;
import org.infinispan.distribution.LocalizedCacheTopology;
import org.infinispan.factories.ComponentRegistry;
import org.infinispan.functional.Param;
import org.infinispan.functional.impl.Params;
import org.infinispan.remoting.transport.Address;
import org.infinispan.topology.CacheTopology;
import org.jspecify.annotations.Nullable;

/** One distributed cache of encoded bucket states. */
final class BucketCache {
    private static final Params NO_STATISTICS = Params.create().addAll(Param.StatisticsMode.SKIP);

    private final AdvancedCache<BucketKey, Stored> cache;
    private final CommandsFactory commands;
    private final InvocationHelper invocations;
    private final DistributionManager distribution;
    private final Copies copies;

    BucketCache(Cache<BucketKey, Stored> cache) {
        this.cache = cache.getAdvancedCache();
        this.commands = ComponentRegistry.componentOf(cache, CommandsFactory.class);
        this.invocations = ComponentRegistry.componentOf(cache, InvocationHelper.class);
        this.distribution = this.cache.getDistributionManager();
        this.copies = new Copies(cache);
    }

    /**
     * Answers with the state that each write met, in order, and never throws. Commands that lock on several nodes
     * deadlock with each other, so while the keys have different primary owners, or may get them, each goes alone.
     */
    CompletableFuture<List<@Nullable BucketState>> apply(Convoy convoy) {
        if (convoy.writes().size() == 1 || haveOneOwner(convoy.writes().keySet())) {
            return send(convoy);
        }
        List<CompletableFuture<List<@Nullable BucketState>>> alone = convoy.writes().entrySet().stream()
                .map(write -> send(new Convoy(Map.ofEntries(write))))
                .toList();
        return CompletableFuture.allOf(alone.toArray(CompletableFuture<?>[]::new))
                .thenApply(all ->
                        alone.stream().flatMap(met -> met.join().stream()).toList());
    }

    private boolean haveOneOwner(Set<BucketKey> keys) {
        LocalizedCacheTopology topology = distribution.getCacheTopology();
        Address owner = topology.getDistribution(keys.iterator().next()).primary();
        return topology.getPhase() == CacheTopology.Phase.NO_REBALANCE
                && keys.stream()
                        .allMatch(key -> Objects.equals(
                                owner, topology.getDistribution(key).primary()));
    }

    /** Builds the command of {@code evalMany}, because that method blocks. */
    private CompletableFuture<List<@Nullable BucketState>> send(Convoy convoy) {
        Set<BucketKey> keys = convoy.writes().keySet();
        try {
            var command = commands.buildReadWriteManyCommand(
                    keys, convoy, NO_STATISTICS, cache.getKeyDataConversion(), cache.getValueDataConversion());
            return invocations
                    .<List<Convoy.Met>>invokeAsync(command, keys.size())
                    .thenApply(answers -> inOrder(keys, answers));
        } catch (RuntimeException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    private static List<@Nullable BucketState> inOrder(Set<BucketKey> keys, List<Convoy.Met> answers) {
        Map<BucketKey, Convoy.Met> byKey = new HashMap<>();
        answers.forEach(met -> byKey.put(met.key(), met));
        List<@Nullable BucketState> states = new ArrayList<>(keys.size());
        for (BucketKey key : keys) {
            Stored stored = requireNonNull(byKey.get(key)).stored();
            states.add(stored == null ? null : stored.state());
        }
        return states;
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

    Copies copies() {
        return copies;
    }

    CompletableFuture<Void> clear() {
        return cache.clearAsync();
    }
}
