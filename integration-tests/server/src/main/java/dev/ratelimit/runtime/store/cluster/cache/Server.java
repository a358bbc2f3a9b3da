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
import java.util.stream.Collectors;
import org.infinispan.configuration.global.GlobalConfigurationBuilder;
import org.infinispan.configuration.global.ShutdownHookBehavior;
import org.infinispan.configuration.internal.PrivateGlobalConfigurationBuilder;
import org.infinispan.globalstate.ConfigurationStorage;
import org.infinispan.manager.DefaultCacheManager;
import org.infinispan.server.core.admin.embeddedserver.EmbeddedServerAdminOperationHandler;
import org.infinispan.server.hotrod.HotRodServer;
import org.infinispan.server.hotrod.configuration.HotRodServerConfigurationBuilder;

/**
 * Real Hot Rod servers in this JVM, clustered on loopback, with no cache and none of the limiter's classes registered.
 * It is in this package for the network stack, which cannot fall back to multicast.
 */
public final class Server implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final List<Integer> ports;
    private final Deque<HotRodServer> running = new ArrayDeque<>();

    /** Chooses the ports, and starts nothing. */
    public Server(int nodes) throws IOException {
        ports = Cluster.freePorts(nodes);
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
            HotRodServer server = new HotRodServer();
            server.start(
                    new HotRodServerConfigurationBuilder()
                            .host(LOOPBACK.getHostAddress())
                            .port(ports.get(node))
                            .adminOperationsHandler(new EmbeddedServerAdminOperationHandler())
                            .build(),
                    manager(new ClusterSettings(
                            "server",
                            "server",
                            members,
                            LOOPBACK,
                            members.get(node).getPort(),
                            2,
                            1,
                            null,
                            false)));
            server.postStart();
            running.push(server);
        }
    }

    /** Stops the newest node. */
    public void stopOne() {
        HotRodServer server = running.pop();
        server.stop();
        server.getCacheManager().stop();
    }

    /** Stops every node. They can be started again, on the same ports. */
    @Override
    public void close() {
        while (!running.isEmpty()) {
            stopOne();
        }
    }

    private static DefaultCacheManager manager(ClusterSettings settings) throws IOException {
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
        SteadyClock clock = new SteadyClock();
        DefaultCacheManager manager = ClusterConfiguration.manager(
                global, settings, new ClusterChannel(settings, LOOPBACK, clock, new Membership(clock, 1)));
        manager.start();
        return manager;
    }
}
