package dev.ratelimit.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.config.KeyRoom;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.store.BucketStore;
import dev.ratelimit.runtime.store.Exchange;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.RemoteStores;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.SharedStore;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.store.cluster.ClusterBuckets;
import dev.ratelimit.runtime.store.cluster.ClusterStore;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import dev.ratelimit.runtime.store.file.BucketFolder;
import dev.ratelimit.runtime.store.file.BucketSaver;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.store.shared.SharedStoreClient;
import dev.ratelimit.runtime.store.shares.LocalShares;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.PeriodicTasks;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The store that the settings ask for, with its periodic tasks. */
public final class Storage implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);

    private final String kind;
    private final BucketStore buckets;
    private final PeriodicTasks tasks = new PeriodicTasks(2, new DefaultThreadFactory("rate-limit-tasks", true));
    private @Nullable LocalShares localShares;
    private @Nullable BucketFolder folder;
    private @Nullable SavableBuckets savable;
    private @Nullable BucketSaver saver;
    private int reportedNodes;

    private Storage(String kind, BucketStore buckets) {
        this.kind = kind;
        this.buckets = buckets;
    }

    /** Nothing is ever charged to it. */
    public static Storage none(Clock clock) {
        LOG.info("Rate limits are switched off by quarkus.rate-limit.enabled=false");
        return new Storage("none", new LocalStore(1, clock));
    }

    public static Storage local(Settings settings, Clock clock) {
        warnIfTooManyKeys(settings);
        LocalStore store = new LocalStore(settings.maxKeys(), clock);
        Storage storage = new Storage("local", store);
        storage.folder = openFolder(settings);
        storage.savable = store;
        storage.tasks.every(SWEEP_EVERY, storage.buckets::sweep);
        LOG.info("Rate limits are local: 1 node, not clustered");
        if (System.getenv("KUBERNETES_SERVICE_HOST") != null) {
            LOG.warn("Running on Kubernetes without a rate limit cluster: each replica admits the whole limit."
                    + " Set quarkus.rate-limit.cluster.dns to the name of a headless service, or use remote.client");
        }
        return storage;
    }

    public static Storage clustered(Settings settings, @Nullable MutualTls tls, SteadyClock clock) {
        // A node that cannot have its folder must not disturb the cluster.
        BucketFolder folder = openFolder(settings);
        try {
            return join(settings, tls, clock, folder);
        } catch (RuntimeException e) {
            if (folder != null) {
                folder.close();
            }
            throw e;
        }
    }

    private static Storage join(
            Settings settings, @Nullable MutualTls tls, SteadyClock clock, @Nullable BucketFolder folder) {
        warnIfTooManyKeys(settings);
        Settings.Cluster cluster = requireNonNull(settings.cluster());
        ClusterStore store = ClusterStore.start(
                new ClusterSettings(
                        cluster.application(),
                        cluster.name(),
                        cluster.members(),
                        cluster.bindAddress(),
                        cluster.port(),
                        cluster.owners(),
                        SharePolicies.roomForBuckets(settings),
                        tls,
                        cluster.insecure(),
                        cluster.expectedNodes(),
                        settings.longestSilence()),
                clock);
        Storage storage = clustered(store, store.peers(), settings, clock);
        if (folder != null) {
            storage.folder = folder;
            storage.savable = ClusterBuckets.of(store, cluster.owners(), storage.buckets);
        }
        return storage.announce("in " + cluster.name());
    }

    /** As {@link #shared}, with local shares if a policy uses them. */
    public static Storage clustered(SharedStore store, Peers peers, Settings settings, Clock clock) {
        Set<String> policies = SharePolicies.names(settings);
        if (policies.isEmpty()) {
            return shared("clustered", store, settings, clock);
        }
        long room = settings.maxKeys() - SharePolicies.roomForBuckets(settings);
        LocalShares shares = new LocalShares(store, peers, clock, policies, room, settings.longestWait());
        shares.start().copy().completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
        Storage storage = shared("clustered", shares, settings, clock);
        storage.localShares = shares;
        storage.tasks.every(SharedStoreClient.TICK, shares::tick);
        storage.tasks.every(Duration.ofSeconds(1), shares::dropExpired);
        return storage;
    }

    public static Storage remote(Settings settings, RemoteStores stores, SteadyClock clock) {
        Settings.Remote remote = requireNonNull(settings.remote());
        String client = remote.client();
        RemoteStores.Options options = new RemoteStores.Options(
                client, remote.name(), remote.expectedNodes(), settings.maxKeys(), settings.storeTimeout());
        SharedStore store = stores.open(options, clock)
                .orElseThrow(() -> new ConfigurationException("quarkus.rate-limit.remote.client=" + client
                        + ": the application has no such Infinispan client. Set "
                        + (client.equalsIgnoreCase("default")
                                ? "quarkus.infinispan-client.hosts, or name another client"
                                : "quarkus.infinispan-client." + client
                                        + ".hosts and build with this remote.client,"
                                        + " or write default for the unnamed client")));
        return shared("remote", store, settings, clock).announce("on the server of Infinispan client '" + client + "'");
    }

    /** Puts a client in front of a store that has started, and closes that store with itself. */
    public static Storage shared(String kind, SharedStore store, Settings settings, Clock clock) {
        RandomGenerator random = () -> ThreadLocalRandom.current().nextLong();
        SharedStoreClient client =
                new SharedStoreClient(store, clock, settings.longestWait(), settings.maxKeys(), random);
        Storage storage = new Storage(kind, client);
        storage.tasks.every(SharedStoreClient.TICK, client::tick);
        storage.tasks.every(SWEEP_EVERY, client::sweep);
        return storage;
    }

    /** Keeps the participant in touch with the other nodes', until this closes. */
    void exchange(Exchange.Participant participant, Duration every) {
        tasks.every(every, buckets.openExchange(participant)::send);
    }

    /** Loads the folder, if there is one, and saves to it from now on. */
    void restore(SavableChanges changes, SteadyClock clock) {
        if (folder != null) {
            saver = BucketSaver.start(folder, requireNonNull(savable), changes, clock);
        }
    }

    public BucketStore buckets() {
        return buckets;
    }

    /** {@code none}, {@code local}, {@code clustered} or {@code remote}. */
    public String kind() {
        return kind;
    }

    /** Null unless a policy uses them. */
    public @Nullable LocalShares localShares() {
        return localShares;
    }

    /** What a folder would save. Null on a server, and in a cluster without a folder. */
    public @Nullable SavableBuckets savable() {
        return savable;
    }

    public StoreStatus status() {
        return buckets.status();
    }

    @Override
    @SuppressWarnings("try")
    public void close() {
        tasks.close();
        if (saver != null) {
            saver.stop();
        }
        // They close in reverse: the store, the last save, the folder's lock.
        try (BucketFolder unusedLock = folder;
                BucketSaver unusedSaver = saver) {
            buckets.close();
        }
    }

    private static @Nullable BucketFolder openFolder(Settings settings) {
        return settings.directory() == null ? null : BucketFolder.open(settings.directory());
    }

    private Storage announce(String where) {
        reportedNodes = status().nodes();
        LOG.infof("Rate limits are %s: %s %s", kind, nodes(reportedNodes), where);
        tasks.every(Duration.ofSeconds(1), () -> reportNodes(status().nodes()));
        return this;
    }

    private void reportNodes(int nodes) {
        if (nodes != reportedNodes) {
            reportedNodes = nodes;
            LOG.infof("Rate limit cluster has %s", nodes(nodes));
        }
    }

    private static void warnIfTooManyKeys(Settings settings) {
        String warning =
                KeyRoom.warning(settings.maxKeys(), Runtime.getRuntime().maxMemory());
        if (warning != null) {
            LOG.warn(warning);
        }
    }

    private static String nodes(int count) {
        return count + (count == 1 ? " node" : " nodes");
    }
}
