package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.infinispan.commands.CommandsFactory;
import org.infinispan.commands.functional.ReadWriteManyCommand;
import org.infinispan.commands.write.WriteCommand;
import org.infinispan.context.InvocationContext;
import org.infinispan.context.impl.FlagBitSets;
import org.infinispan.distribution.DistributionManager;
import org.infinispan.distribution.LocalizedCacheTopology;
import org.infinispan.interceptors.DDAsyncInterceptor;
import org.infinispan.metadata.EmbeddedMetadata;
import org.infinispan.topology.CacheTopology;

/**
 * Makes a primary owner send its backups the states that a {@link WriteBatch} leaves. Infinispan would send the batch, and
 * each backup would apply it to its own copy. But each owner evicts by itself, so the copies may differ, and would then record
 * different calls.
 *
 * <p>It runs while the primary owner holds the locks of the keys. While the sides of a split merge, the backups merge the states into their
 * copies: those of the other side must not be replaced before they are compared.
 */
final class StateReplication extends DDAsyncInterceptor {
    private final CommandsFactory commands;
    private final DistributionManager distribution;
    private final Epochs epochs;

    StateReplication(CommandsFactory commands, DistributionManager distribution, Epochs epochs) {
        this.epochs = epochs;
        this.commands = commands;
        this.distribution = distribution;
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Object visitReadWriteManyCommand(InvocationContext context, ReadWriteManyCommand command) {
        LocalizedCacheTopology topology = distribution.getCacheTopology();
        if (command.isForwarded() || !(command.getFunction() instanceof WriteBatch batch)) {
            return invokeNext(context, command);
        }
        List<WriteBatch.Met> answers = new ArrayList<>();
        Map<BucketKey, StoredState> states = new HashMap<>();
        for (Object key : command.getAffectedKeys()) {
            var entry = context.lookupEntry(key);
            if (entry == null || !topology.getDistribution(key).isPrimary()) {
                return invokeNext(context, command);
            }
            WriteBatch.Met met = new WriteBatch.Met((BucketKey) key, (StoredState) entry.getValue());
            answers.add(met);
            Write write = batch.writeTo(met.key());
            if (met.stored() == null && write.epoch() != 0) {
                // The write may have been sent before the bucket's owners were lost, in an epoch that their files have
                // too.
                write = write.inEpoch(epochs.current(topology.getMembers().size()));
            }
            StoredState next = WriteBatch.stateAfter(met, write);
            if (next != null) {
                states.put(met.key(), next);
            }
        }
        if (states.isEmpty()) {
            return invokeNext(context, command);
        }
        WriteCommand put = topology.getPhase() == CacheTopology.Phase.CONFLICT_RESOLUTION
                ? commands.buildReadWriteManyCommand(
                        states.keySet(),
                        new RestoreBatch(states, true),
                        command.getParams(),
                        command.getKeyDataConversion(),
                        command.getValueDataConversion())
                : commands.buildPutMapCommand(
                        states, EmbeddedMetadata.EMPTY, command.getFlagsBitSet() | FlagBitSets.IGNORE_RETURN_VALUES);
        put.setTopologyId(command.getTopologyId());
        return invokeNextThenApply(context, put, (sameContext, sameCommand, nothing) -> answers);
    }
}
