package dev.ratelimit.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.store.BucketStore;
import dev.ratelimit.runtime.store.Clock;
import dev.ratelimit.runtime.store.LocalStore;
import dev.ratelimit.runtime.store.NearStore;
import dev.ratelimit.runtime.store.RemoteStores;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.SteadyClock;
import dev.ratelimit.runtime.store.Upkeep;
import dev.ratelimit.runtime.store.infinispan.ClusterSettings;
import dev.ratelimit.runtime.store.infinispan.ClusterStore;
import dev.ratelimit.runtime.store.infinispan.LocalCache;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import javax.net.ssl.SSLContext;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The store that the settings ask for, with its upkeep. */
public final class Storage implements AutoCloseable {

    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);

    private final String kind;
    private final BucketStore buckets;
    private final @Nullable SharedStore shared;
    private final @Nullable LocalCache local;
    private final Upkeep upkeep = new Upkeep(2, new DefaultThreadFactory("rate-limit-upkeep", true));
    private int reportedNodes;

    private Storage(String kind, BucketStore buckets, @Nullable SharedStore shared, @Nullable LocalCache local) {
        this.kind = kind;
        this.buckets = buckets;
        this.shared = shared;
        this.local = local;
    }

    /** No cache: nothing is ever charged. */
    public static Storage none(Clock clock) {
        LOG.info("Rate limits are switched off by quarkus.rate-limit.enabled=false");
        return new Storage("none", new LocalStore(new ConcurrentHashMap<>(), clock), null, null);
    }

    public static Storage local(Settings settings, Clock clock) {
        LocalCache cache = LocalCache.start(settings.maxKeys());
        Storage storage = new Storage("local", new LocalStore(cache.perKey(), clock), null, cache);
        storage.upkeep.every(SWEEP_EVERY, storage.buckets::sweep);
        LOG.info("Rate limits are local: 1 node, not clustered");
        if (System.getenv("KUBERNETES_SERVICE_HOST") != null) {
            LOG.warn("Running on Kubernetes without a rate limit cluster: each replica admits the whole limit."
                    + " Set quarkus.rate-limit.cluster.dns to the name of a headless service, or use remote.client");
        }
        return storage;
    }

    public static Storage clustered(Settings settings, @Nullable SSLContext tls, SteadyClock clock) {
        Settings.Cluster cluster = requireNonNull(settings.cluster());
        ClusterStore store = ClusterStore.start(
                new ClusterSettings(
                        cluster.application(),
                        cluster.name(),
                        cluster.members(),
                        cluster.bindAddress(),
                        cluster.port(),
                        cluster.owners(),
                        settings.maxKeys(),
                        tls,
                        cluster.insecure()),
                clock);
        return shared("clustered", store, settings, clock).announce("in " + cluster.name());
    }

    public static Storage remote(Settings settings, RemoteStores stores, SteadyClock clock) {
        Settings.Remote remote = requireNonNull(settings.remote());
        String client = remote.client();
        SharedStore store = stores.open(
                        new RemoteStores.Options(
                                client,
                                remote.name(),
                                remote.expectedNodes(),
                                settings.maxKeys(),
                                settings.storeTimeout()),
                        clock)
                .orElseThrow(() -> new ConfigurationException("quarkus.rate-limit.remote.client=" + client
                        + ": the application has no such Infinispan client. Set "
                        + (client.equalsIgnoreCase("default")
                                ? "quarkus.infinispan-client.hosts, or name another client"
                                : "quarkus.infinispan-client." + client
                                        + ".hosts and build with this remote.client,"
                                        + " or write default for the unnamed client")));
        return shared("remote", store, settings, clock).announce("on the server of Infinispan client '" + client + "'");
    }

    /** Puts the near side in front of a store that has started, and closes that store with itself. */
    public static Storage shared(String kind, SharedStore store, Settings settings, Clock clock) {
        RandomGenerator random = () -> ThreadLocalRandom.current().nextLong();
        NearStore near =
                new NearStore(store, clock, new NearStore.Options(settings.storeTimeout(), settings.maxKeys(), random));
        Storage storage = new Storage(kind, near, store, null);
        storage.upkeep.every(NearStore.TICK, near::tick);
        storage.upkeep.every(SWEEP_EVERY, near::sweep);
        return storage;
    }

    public BucketStore buckets() {
        return buckets;
    }

    public int nodes() {
        return shared == null ? 1 : shared.nodes();
    }

    /** {@code none}, {@code local}, {@code clustered} or {@code remote}. */
    public String kind() {
        return kind;
    }

    public long keys() {
        return shared != null ? shared.keys() : local != null ? local.keys() : 0;
    }

    public long evictions() {
        return shared != null ? shared.evictions() : local != null ? local.evictions() : 0;
    }

    public boolean isFailing() {
        return buckets instanceof NearStore near && near.isFailing();
    }

    public long failures() {
        return buckets instanceof NearStore near ? near.failures() : 0;
    }

    /** Reports the nanoseconds of each write to a shared store. */
    public void timeWrites(LongConsumer listener) {
        if (buckets instanceof NearStore near) {
            near.timeWrites(listener);
        }
    }

    @Override
    public void close() {
        upkeep.close();
        if (shared != null) {
            shared.close();
        }
        if (buckets instanceof NearStore near) {
            near.abandonWrites();
        }
        if (local != null) {
            local.close();
        }
    }

    private Storage announce(String where) {
        reportedNodes = nodes();
        LOG.infof("Rate limits are %s: %s %s", kind, nodes(reportedNodes), where);
        upkeep.every(Duration.ofSeconds(1), () -> reportNodes(nodes()));
        return this;
    }

    private void reportNodes(int nodes) {
        if (nodes != reportedNodes) {
            reportedNodes = nodes;
            LOG.infof("Rate limit cluster has %s", nodes(nodes));
        }
    }

    private static String nodes(int count) {
        return count + (count == 1 ? " node" : " nodes");
    }
}
