package dev.ratelimit.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.config.KeyRoom;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.Board;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.Startup;
import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.store.cluster.ClusterBuckets;
import dev.ratelimit.runtime.store.cluster.ClusterStore;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import dev.ratelimit.runtime.store.file.BucketFolder;
import dev.ratelimit.runtime.store.local.LocalBoard;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.store.node.LocalShares;
import dev.ratelimit.runtime.store.node.NodeStore;
import dev.ratelimit.runtime.store.remote.RemoteServer;
import dev.ratelimit.runtime.store.remote.RemoteServers;
import dev.ratelimit.runtime.store.remote.RemoteStore;
import dev.ratelimit.runtime.store.remote.ServerException;
import dev.ratelimit.runtime.store.room.Evictor;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.SteadyClock;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Starts each kind of store. */
public final class Stores {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");

    private Stores() {}

    /** Nothing is ever charged to it. */
    public static Storage none(Clock clock) {
        LOG.info("Rate limits are switched off by quarkus.rate-limit.enabled=false");
        return new Storage("none", new LocalStore(1, clock), new LocalBoard());
    }

    public static Storage local(Settings settings, Clock clock) {
        warnIfTooManyKeys(settings);
        LocalStore store = new LocalStore(settings.maxKeys(), clock);
        Storage storage = new Storage("local", store, new LocalBoard());
        BucketFolder folder = openFolder(settings);
        if (folder != null) {
            storage.saveTo(folder, store, store);
        }
        storage.scanWith(store::forEach);
        storage.checkQuotas(store.evictor().quotaRoom(), null);
        storage.every(Evictor.EVERY, store.evictor()::trim);
        storage.sweepRegularly();
        LOG.info("Rate limits are local: 1 node, not clustered");
        if (System.getenv("KUBERNETES_SERVICE_HOST") != null) {
            LOG.warn("Running on Kubernetes without a rate limit cluster: each replica admits the whole limit."
                    + " Set quarkus.rate-limit.cluster.dns to the name of a headless service, or use a remote store");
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
                                    settings.maxKeys(),
                                    tls,
                                    cluster.insecure(),
                                    cluster.expectedNodes(),
                                    settings.longestSilence()),
                            clock),
                    ClusterStore::close);
            Storage storage = inFrontOf(store, store.topology(), store.board(), store.peers(), settings, clock);
            ClusterBuckets copies = new ClusterBuckets(store, storage.node()::loaded);
            if (folder != null) {
                storage.saveTo(folder, copies, storage.node().unsentWrites());
            }
            storage.every(Duration.ofSeconds(1), copies::reportPausesOfOthers);
            storage.scanWith(copies::forEachInCluster);
            storage.sweepRegularly();
            storage.checkQuotas(store.quotaRoom(), store.absentBuckets());
            return startup.done(storage.announce("in " + cluster.name()));
        }
    }

    public static Storage remote(Settings settings, RemoteServers servers, SteadyClock clock) {
        Settings.Remote remote = requireNonNull(settings.remote());
        boolean mustNotEvict = settings.durable()
                && (settings.adminRole() != null
                        || settings.policies().values().stream()
                                .anyMatch(policy -> policy.isActive()
                                        && (policy.hasQuota()
                                                || policy.hasLockout()
                                                || policy.plans().asksBean())));
        RemoteServer server = servers.find(remote.client(), remote.name(), mustNotEvict)
                .orElseThrow(() -> new ConfigurationException(
                        remote.setting() + ": " + remote.kind().lacksClient(remote.client())));
        RemoteStore store;
        try {
            store = RemoteStore.start(server, remote.expectedNodes(), remote.maxKeys(), settings.timeouts(), clock);
        } catch (ServerException unfit) {
            throw new ConfigurationException(remote.setting() + ": " + unfit.getMessage() + " ("
                    + requireNonNull(unfit.getCause()).getMessage() + ")");
        }
        Storage storage = inFrontOf(store, store, store.board(), null, settings, clock);
        storage.scanWith(store::forEach);
        storage.checkQuotas(store.quotaRoom(), null);
        return storage.announce("on " + server);
    }

    /**
     * Puts this node in front of a store that has started, and closes that store with itself.
     *
     * @param peers null on a server, where there are no local shares
     */
    public static Storage inFrontOf(
            Backend backend, Topology topology, Board board, @Nullable Peers peers, Settings settings, Clock clock) {
        LocalShares.Options sharing = peers == null ? null : SharePolicies.options(settings, peers);
        RandomGenerator random = () -> ThreadLocalRandom.current().nextLong();
        NodeStore node =
                new NodeStore(backend, topology, sharing, clock, settings.timeouts(), settings.maxKeys(), random);
        LocalShares shares = node.localShares();
        if (shares != null) {
            shares.start().copy().completeOnTimeout(null, 1, TimeUnit.SECONDS).join();
        }
        Storage storage = new Storage(peers == null ? "remote" : "clustered", node, board);
        storage.run(node);
        return storage;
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
}
