package dev.ratelimit.runtime.store.infinispan;

import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.configuration.global.ShutdownHookBehavior;

/** What the local and the clustered cache are both set to. */
final class Managers {

    private Managers() {}

    /** Without a transport, and so without a socket. */
    static GlobalConfigurationBuilder global() {
        GlobalConfigurationBuilder global = new GlobalConfigurationBuilder().nonClusteredDefault();
        global.classLoader(Managers.class.getClassLoader()).cacheManagerName("rate-limit");
        global.shutdown().hookBehavior(ShutdownHookBehavior.DONT_REGISTER);
        global.metrics().gauges(false).histograms(false);
        return global;
    }

    /**
     * Entries never expire in Infinispan, whose expiry follows the wall clock and takes a clustered removal. A state
     * that has refilled equals none, so each node sweeps its own copies whenever it likes.
     */
    static ConfigurationBuilder cache() {
        ConfigurationBuilder cache = new ConfigurationBuilder();
        cache.expiration().disableReaper();
        return cache;
    }
}
