package dev.ratelimit.runtime.store.infinispan;

import java.util.function.Supplier;
import org.infinispan.commons.dataconversion.MediaType;
import org.infinispan.configuration.cache.ConfigurationBuilder;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.configuration.global.ShutdownHookBehavior;

/** What the local and the clustered cache manager have in common. */
final class Managers {

    private static final ClassLoader LOADER = Managers.class.getClassLoader();

    private Managers() {}

    /** No transport, JMX, metrics or shutdown hook, and none of the application's ProtoStream schemas. */
    static GlobalConfigurationBuilder global() {
        GlobalConfigurationBuilder global = new GlobalConfigurationBuilder();
        global.classLoader(LOADER).cacheManagerName("rate-limit");
        global.jmx().disable();
        global.metrics().gauges(false).histograms(false);
        global.shutdown().hookBehavior(ShutdownHookBehavior.DONT_REGISTER);
        global.serialization().addContextInitializer(new Schema());
        return global;
    }

    /** Entries never expire, because Infinispan's expiry follows the wall clock. The stores sweep instead. */
    static ConfigurationBuilder cache() {
        ConfigurationBuilder cache = new ConfigurationBuilder();
        cache.encoding().mediaType(MediaType.APPLICATION_OBJECT);
        cache.expiration().disableReaper();
        cache.statistics().disable();
        return cache;
    }

    /**
     * Infinispan finds its parts through the context class loader, and its threads keep that loader. Ours sees them all
     * and, unlike the application's, is not replaced at a live reload.
     */
    static <T> T withOwnLoader(Supplier<T> action) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(LOADER);
        try {
            return action.get();
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
