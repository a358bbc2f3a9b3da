package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterChannel;
import dev.ratelimit.runtime.store.cluster.jgroups.ClusterSettings;
import dev.ratelimit.runtime.store.cluster.jgroups.Membership;
import dev.ratelimit.runtime.time.SteadyClock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import javax.security.auth.Subject;
import org.infinispan.commons.CacheException;
import org.infinispan.configuration.cache.Configuration;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.configuration.global.ShutdownHookBehavior;
import org.infinispan.configuration.internal.PrivateGlobalConfigurationBuilder;
import org.infinispan.globalstate.ConfigurationStorage;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.security.Security;
import org.infinispan.security.actions.SecurityActions;
import org.infinispan.server.core.admin.embeddedserver.EmbeddedServerAdminOperationHandler;
import org.infinispan.server.hotrod.HotRodServer;
import org.infinispan.server.hotrod.configuration.HotRodServerConfigurationBuilder;
import org.infinispan.tasks.TaskContext;
import org.infinispan.util.concurrent.BlockingManager;
import org.jspecify.annotations.Nullable;

/**
 * Real Hot Rod servers in this JVM, on loopback, with no cache and none of the limiter's classes registered.
 * It is in this package for the network stack, which cannot fall back to multicast.
 */
public final class Server implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Subject ADMIN = PasswordAuthenticator.subject("admin");

    private final List<Integer> ports;
    private final Deque<HotRodServer> running = new ArrayDeque<>();
    private final AtomicBoolean failNextCreation = new AtomicBoolean();
    private final boolean clustered;
    private @Nullable ServerSecurity security;

    /** Chooses the ports of a cluster, and starts nothing. */
    public Server(int nodes) throws IOException {
        this(nodes, true);
    }

    private Server(int nodes, boolean clustered) throws IOException {
        this.ports = Cluster.freePorts(nodes);
        this.clustered = clustered;
    }

    /** One server with no transport. It is not yet started. */
    public static Server notClustered() throws IOException {
        return new Server(1, false);
    }

    /** Applies from the next start. */
    public Server securedBy(ServerSecurity security) {
        this.security = security;
        return this;
    }

    public static Server start(int nodes) throws IOException {
        Server server = new Server(nodes);
        server.startEmpty();
        return server;
    }

    /** As the Quarkus client's {@code hosts} property takes them. */
    public String hosts() {
        return ports.stream()
                .map(port -> LOOPBACK.getHostAddress() + ":" + port)
                .collect(Collectors.joining(";"));
    }

    public void startEmpty() throws IOException {
        List<InetSocketAddress> members = Cluster.freePorts(ports.size()).stream()
                .map(port -> new InetSocketAddress(LOOPBACK, port))
                .toList();
        for (int node = 0; node < ports.size(); node++) {
            GlobalConfigurationBuilder global = globalConfiguration();
            HotRodServerConfigurationBuilder endpoint = new HotRodServerConfigurationBuilder()
                    .host(LOOPBACK.getHostAddress())
                    .port(ports.get(node))
                    .adminOperationsHandler(new AdminTasks());
            if (security != null) {
                security.configure(global, endpoint);
            }
            int port = members.get(node).getPort();
            HotRodServer server = new HotRodServer();
            Security.doAs(ADMIN, () -> {
                DefaultCacheManager manager = clustered
                        ? member(global, members, port)
                        : new DefaultCacheManager(global.nonClusteredDefault().build(), false);
                manager.start();
                server.start(endpoint.build(), manager);
                server.postStart();
            });
            running.push(server);
        }
    }

    /** Stops the newest node. */
    public void stopOne() {
        HotRodServer server = running.pop();
        Security.doAs(ADMIN, () -> {
            server.stop();
            server.getCacheManager().stop();
        });
    }

    /** The next request to create a cache gets an error, and creates nothing. */
    public void failNextCreation() {
        failNextCreation.set(true);
    }

    /** How the newest node has configured this cache. */
    public Configuration configurationOf(String cache) {
        return SecurityActions.getCacheConfiguration(running.element().getCacheManager(), cache);
    }

    /** Stops every node. They can be started again, on the same ports. */
    @Override
    public void close() {
        while (!running.isEmpty()) {
            stopOne();
        }
    }

    private static GlobalConfigurationBuilder globalConfiguration() throws IOException {
        GlobalConfigurationBuilder global = new GlobalConfigurationBuilder();
        global.addModule(PrivateGlobalConfigurationBuilder.class).serverMode(true);
        global.shutdown().hookBehavior(ShutdownHookBehavior.DONT_REGISTER);
        String state = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "server")
                .toAbsolutePath()
                .toString();
        global.globalState()
                .enable()
                .persistentLocation(state)
                .sharedPersistentLocation(state)
                .configurationStorage(ConfigurationStorage.OVERLAY);
        return global;
    }

    private static DefaultCacheManager member(
            GlobalConfigurationBuilder global, List<InetSocketAddress> members, int port) {
        ClusterSettings settings = new ClusterSettings("server", "server", members, LOOPBACK, port, 2, 1, null, false);
        SteadyClock clock = new SteadyClock();
        return ClusterConfiguration.manager(
                global, settings, new ClusterChannel(settings, LOOPBACK, clock, new Membership(clock, 1)));
    }

    private final class AdminTasks extends EmbeddedServerAdminOperationHandler {
        @Override
        public <T> CompletionStage<T> runTask(String task, TaskContext context, BlockingManager blocking) {
            return task.endsWith("create") && failNextCreation.getAndSet(false)
                    ? CompletableFuture.failedFuture(new CacheException("a passing failure"))
                    : super.runTask(task, context, blocking);
        }
    }
}
