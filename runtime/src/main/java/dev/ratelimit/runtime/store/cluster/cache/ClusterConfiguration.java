package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.cluster.jgroups.ClusterChannel;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import java.time.Duration;
import org.infinispan.commons.dataconversion.MediaType;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.global.GlobalConfiguration;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.configuration.global.ShutdownHookBehavior;
import org.infinispan.configuration.internal.PrivateCacheConfigurationBuilder;
import org.infinispan.configuration.internal.PrivateGlobalConfigurationBuilder;
import org.infinispan.conflict.EntryMergePolicy;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.partitionhandling.PartitionHandling;
import org.infinispan.remoting.transport.jgroups.JGroupsTransport;

/** Infinispan's configuration for a cluster. */
public final class ClusterConfiguration {

    /** When Infinispan gives up on a write. No call waits longer for one, whatever {@code store.timeout} is. */
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(4);

    /** Part of the stored format: all nodes must agree on it. */
    private static final int SEGMENTS = 128;

    private ClusterConfiguration() {}

    /** No JMX, metrics or shutdown hook, and none of the application's ProtoStream schemas. */
    static GlobalConfigurationBuilder global() {
        GlobalConfigurationBuilder global = new GlobalConfigurationBuilder();
        global.classLoader(ClusterConfiguration.class.getClassLoader()).cacheManagerName("rate-limit");
        global.jmx().disable();
        global.metrics().gauges(false).histograms(false);
        global.shutdown().hookBehavior(ShutdownHookBehavior.DONT_REGISTER);
        global.serialization().addContextInitializer(new Marshallers());
        return global;
    }

    /** In "server mode", a primary owner sends each backup one message for a batch, not one for each segment in it. */
    static GlobalConfigurationBuilder forBatches() {
        GlobalConfigurationBuilder global = global();
        global.addModule(PrivateGlobalConfigurationBuilder.class).serverMode(true);
        return global;
    }

    /**
     * A manager that is not yet started. Given no stack that it can use, Infinispan would quietly take one that
     * multicasts. So we check that ours has arrived, and name a file that does not exist as the next choice, which fails.
     */
    static DefaultCacheManager manager(
            GlobalConfigurationBuilder global, ClusterSettings settings, ClusterChannel channel) {
        ChannelConfigurator configurator = new ChannelConfigurator(channel);
        global.transport()
                .defaultTransport()
                .clusterName(settings.channelName())
                .nodeName(channel.nodeName())
                .addProperty(JGroupsTransport.CHANNEL_CONFIGURATOR, configurator)
                .addProperty(JGroupsTransport.CONFIGURATION_FILE, "dev/ratelimit/no-fallback-stack.xml");
        DefaultCacheManager manager = PlatformThreads.manager(global);
        GlobalConfiguration inForce = manager.getCacheManagerConfiguration();
        if (!configurator.equals(inForce.transport().properties().get(JGroupsTransport.CHANNEL_CONFIGURATOR))) {
            throw new IllegalStateException("Infinispan has not taken the rate limit cluster's network stack");
        }
        return manager;
    }

    /** With no bound on its size, which is the {@code Evictor}'s job. */
    static Configuration distributed(ClusterSettings settings, EntryMergePolicy<?, ?> onMerge) {
        ConfigurationBuilder cache = new ConfigurationBuilder();
        cache.encoding().mediaType(MediaType.APPLICATION_OBJECT);
        // Entries never expire, because Infinispan's expiry follows the wall clock. Each node sweeps instead.
        cache.expiration().disableReaper();
        cache.statistics().disable();
        cache.clustering().cacheMode(CacheMode.DIST_SYNC).remoteTimeout(WRITE_TIMEOUT.toMillis());
        cache.clustering().hash().numOwners(settings.owners()).numSegments(SEGMENTS);
        cache.addModule(PrivateCacheConfigurationBuilder.class).consistentHashFactory(new NextInRing());
        // Membership decides about splits. Infinispan's own rule would stop the survivor of two nodes.
        cache.clustering()
                .partitionHandling()
                .whenSplit(PartitionHandling.ALLOW_READ_WRITES)
                .mergePolicy(onMerge);
        cache.locking().lockAcquisitionTimeout(WRITE_TIMEOUT.toMillis());
        return cache.build();
    }
}
