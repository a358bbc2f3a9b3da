package dev.ratelimit.runtime.store.cluster.cache;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.infinispan.distribution.ch.impl.ConsistentHashFactory;
import org.infinispan.distribution.ch.impl.DefaultConsistentHash;
import org.infinispan.distribution.ch.impl.SyncConsistentHashFactory;
import org.infinispan.remoting.transport.Address;

/**
 * Places buckets. Primary owners are Infinispan's usual ones, but all of a node's buckets have the same backups: the
 * nodes after it, in the order of their addresses. So a batch takes as few messages as a single write, however large
 * the cluster, and a frozen node holds up only batches that need it for every write.
 */
record NextInRing() implements ConsistentHashFactory<DefaultConsistentHash> {
    private static final SyncConsistentHashFactory USUAL = SyncConsistentHashFactory.getInstance();

    @Override
    @SuppressWarnings("unchecked")
    public DefaultConsistentHash create(
            int owners, int segments, List<Address> members, Map<Address, Float> capacities) {
        DefaultConsistentHash primaries = USUAL.create(1, segments, members, capacities);
        List<Address> ring = members.stream().sorted().toList();
        List<Address>[] placed = (List<Address>[]) new List<?>[segments];
        Arrays.setAll(placed, segment -> {
            int first = ring.indexOf(primaries.locatePrimaryOwnerForSegment(segment));
            return IntStream.range(first, first + Math.min(owners, ring.size()))
                    .mapToObj(i -> ring.get(i % ring.size()))
                    .toList();
        });
        return DefaultConsistentHash.create(owners, segments, members, capacities, placed);
    }

    @Override
    public DefaultConsistentHash updateMembers(
            DefaultConsistentHash now, List<Address> members, Map<Address, Float> capacities) {
        return USUAL.updateMembers(now, members, capacities);
    }

    /** Infinispan asks for the same instance when nothing is to move. */
    @Override
    public DefaultConsistentHash rebalance(DefaultConsistentHash now) {
        DefaultConsistentHash balanced =
                create(now.getNumOwners(), now.getNumSegments(), now.getMembers(), now.getCapacityFactors());
        return balanced.equals(now) ? now : balanced;
    }

    @Override
    public DefaultConsistentHash union(DefaultConsistentHash first, DefaultConsistentHash second) {
        return USUAL.union(first, second);
    }
}
