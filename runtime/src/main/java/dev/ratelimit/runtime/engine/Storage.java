package dev.ratelimit.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.config.KeyRoom;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.SavableBuckets;
import dev.ratelimit.runtime.store.SavableChanges;
import dev.ratelimit.runtime.store.Startup;
import dev.ratelimit.runtime.store.StoreControl;
import dev.ratelimit.runtime.store.StoreStatus;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.cluster.ClusterBuckets;
import dev.ratelimit.runtime.store.cluster.ClusterStore;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import dev.ratelimit.runtime.store.file.BucketFolder;
import dev.ratelimit.runtime.store.file.BucketSaver;
import dev.ratelimit.runtime.store.local.LocalBoard;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.store.node.LocalShares;
import dev.ratelimit.runtime.store.node.NodeStore;
import dev.ratelimit.runtime.store.remote.RemoteServer;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import dev.ratelimit.runtime.store.remote.RemoteStore;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.PeriodicTasks;
import dev.ratelimit.runtime.time.SteadyClock;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The store that the settings ask for, with its periodic tasks. */
public final class Storage implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final Duration SWEEP_EVERY = Duration.ofSeconds(30);

    private final String kind;
    private final Buckets buckets;
    private final StoreControl control;
    private final Board board;
    /** For work that may block. */
    private final PeriodicTasks tasks = new PeriodicTasks(2, new DefaultThreadFactory("rate-limit-tasks", true));
    /** Keeps the deadlines of writes, so it does nothing else. */
    private final PeriodicTasks ticks = new PeriodicTasks(1, new DefaultThreadFactory("rate-limit-ticks", true));

    private @Nullable NodeStore node;
    private @Nullable BucketFolder folder;
    private @Nullable SavableBuckets savable;
    private @Nullable BucketSaver saver;
    private int reportedNodes;

    private <S extends Buckets & StoreControl> Storage(String kind, S store, Board board) {
        this.kind = kind;
        this.buckets = store;
        this.control = store;
        this.board = board;
    }

    /** Nothing is ever charged to it. */
    public static Storage none(Clock clock) {
        LOG.info("Rate limits are switched off by quarkus.rate-limit.enabled=false");
        return new Storage("none", new LocalStore(1, clock), new LocalBoard());
    }

    public static Storage local(Settings settings, Clock clock) {
        warnIfTooManyKeys(settings);
        LocalStore store = new LocalStore(settings.maxKeys(), clock);
        Storage storage = new Storage("local", store, new LocalBoard());
        storage.folder = openFolder(settings);
        storage.savable = store;
        storage.every(SWEEP_EVERY, store::sweep);
        LOG.info("Rate limits are local: 1 node, not clustered");
        if (System.getenv("KUBERNETES_SERVICE_HOST") != null) {
            LOG.warn("Running on Kubernetes without a rate limit cluster: each replica admits the whole limit."
                    + " Set quarkus.rate-limit.cluster.dns to the name of a headless service, or use remote.client");
        }
        return storage;
    }

    public static Storage clustered(Settings settings, @Nullable MutualTls tls, SteadyClock clock) {
        warnIfTooManyKeys(settings);
        Settings.Cluster cluster = requireNonNull(settings.cluster());
        try (Startup startup = new Startup()) {
            // A node that cannot have its folder must not disturb the cluster.
            BucketFolder folder = openFolder(settings);
            if (folder != null) {
                startup.add(folder, BucketFolder::close);
            }
            ClusterStore store = startup.add(
                    ClusterStore.start(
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
                            clock),
                    ClusterStore::close);
            Storage storage = inFrontOf(store, store.topology(), store.board(), store.peers(), settings, clock);
            if (folder != null) {
                storage.folder = folder;
                storage.savable = ClusterBuckets.of(store, cluster.owners(), requireNonNull(storage.node));
            }
            return startup.done(storage.announce("in " + cluster.name()));
        }
    }

    public static Storage remote(Settings settings, RemoteServers servers, SteadyClock clock) {
        Settings.Remote remote = requireNonNull(settings.remote());
        String client = remote.client();
        RemoteServer server = servers.find(client, remote.name(), settings.maxKeys())
                .orElseThrow(() -> new ConfigurationException("quarkus.rate-limit.remote.client=" + client
                        + ": the application has no such Infinispan client. Set "
                        + (client.equalsIgnoreCase("default")
                                ? "quarkus.infinispan-client.hosts, or name another client"
                                : "quarkus.infinispan-client." + client
                                        + ".hosts and build with this remote.client,"
                                        + " or write default for the unnamed client")));
        RemoteStore store = RemoteStore.start(server, remote.expectedNodes(), settings.storeTimeout(), clock);
        return inFrontOf(store, store, store.board(), null, settings, clock).announce("on " + server);
    }

    /**
     * Puts this node in front of a store that has started, and closes that store with itself.
     *
     * @param peers null on a server, where there are no local shares
     */
    public static Storage inFrontOf(
            Backend backend, Topology topology, Board board, @Nullable Peers peers, Settings settings, Clock clock) {
        Set<String> policies = SharePolicies.names(settings);
        LocalShares.Options sharing = peers == null || policies.isEmpty()
                ? null
                : new LocalShares.Options(peers, policies, settings.maxKeys() - SharePolicies.roomForBuckets(settings));
        RandomGenerator random = () -> ThreadLocalRandom.current().nextLong();
        NodeStore node =
                new NodeStore(backend, topology, sharing, clock, settings.longestWait(), settings.maxKeys(), random);
        LocalShares shares = node.localShares();
        if (shares != null) {
            shares.start().copy().completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
        }
        Storage storage = new Storage(peers == null ? "remote" : "clustered", node, board);
        storage.node = node;
        storage.ticks.every(NodeStore.TICK, node::tick);
        storage.every(SWEEP_EVERY, node::sweep);
        return storage;
    }

    /** Runs a task that may block, until this closes. */
    void every(Duration period, Runnable task) {
        tasks.every(period, task);
    }

    /** Loads the folder, if there is one, and saves to it from now on. */
    void restore(SavableChanges changes, SteadyClock clock) {
        if (folder != null) {
            saver = BucketSaver.start(folder, requireNonNull(savable), changes, clock);
        }
    }

    public Buckets buckets() {
        return buckets;
    }

    public StoreControl control() {
        return control;
    }

    boolean isUsable() {
        return node == null || node.isUsable();
    }

    Board board() {
        return board;
    }

    /** Reports the nanoseconds that each write to a cluster or a server took, from now on. */
    public void timeWrites(LongConsumer listener) {
        if (node != null) {
            node.timeWrites(listener);
        }
    }

    /** {@code none}, {@code local}, {@code clustered} or {@code remote}. */
    public String kind() {
        return kind;
    }

    /** Null unless a policy uses them. */
    public @Nullable LocalShares localShares() {
        return node == null ? null : node.localShares();
    }

    /** What a folder would save. Null on a server, and in a cluster without a folder. */
    public @Nullable SavableBuckets savable() {
        return savable;
    }

    public StoreStatus status() {
        return control.status();
    }

    @Override
    @SuppressWarnings("try")
    public void close() {
        tasks.close();
        ticks.close();
        if (saver != null) {
            saver.stop();
        }
        // They close in reverse: the store, the last save, the folder's lock.
        try (BucketFolder unusedLock = folder;
                BucketSaver unusedSaver = saver) {
            control.close();
        }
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

    private static @Nullable BucketFolder openFolder(Settings settings) {
        if (settings.directory() != null) {
            return BucketFolder.open(settings.directory());
        }
        return settings.defaultFolders() == null ? null : DefaultFolder.open(settings.defaultFolders(), settings);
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
