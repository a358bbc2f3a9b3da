package dev.ratelimit.runtime.store.cluster.cache;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.cluster.jgroups.ClusterChannel;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.Membership;
import dev.ratelimit.runtime.time.SteadyClock;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.conflict.MergePolicy;
import org.infinispan.functional.FunctionalMap.ReadWriteMap;
import org.infinispan.functional.impl.FunctionalMapImpl;
import org.infinispan.functional.impl.ReadWriteMapImpl;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.protostream.SerializationContextInitializer;

/**
 * A node for a peer, with our network stack and cache settings. It keeps Infinispan's usual way of replicating, which
 * takes fewer messages for a write to one key than the way that our batches need.
 */
public final class PeerCaches implements AutoCloseable {
    private final Membership membership;
    private final DefaultCacheManager manager;
    private final ReadWriteMap<String, byte[]> perKey;
    private final ReadWriteMap<String, byte[]> global;

    public PeerCaches(ClusterSettings settings, SerializationContextInitializer peerTypes) {
        SteadyClock clock = new SteadyClock();
        membership = new Membership(clock, 1);
        ClusterChannel network =
                new ClusterChannel(settings, requireNonNull(settings.bindAddress()), clock, membership);
        GlobalConfigurationBuilder node = ClusterConfiguration.global();
        node.serialization().addContextInitializer(peerTypes);
        manager = ClusterConfiguration.manager(node, settings, network);
        manager.start();
        global = map("global", ClusterConfiguration.distributed(settings, MergePolicy.PREFERRED_ALWAYS));
        perKey = map("per-key", ClusterConfiguration.distributed(settings, MergePolicy.PREFERRED_ALWAYS));
    }

    public ReadWriteMap<String, byte[]> perKey() {
        return perKey;
    }

    public ReadWriteMap<String, byte[]> global() {
        return global;
    }

    public int nodes() {
        return membership.nodes();
    }

    @Override
    public void close() {
        manager.stop();
    }

    private ReadWriteMap<String, byte[]> map(String name, Configuration settings) {
        return ReadWriteMapImpl.create(FunctionalMapImpl.create(
                manager.<String, byte[]>createCache(name, settings).getAdvancedCache()));
    }
}
