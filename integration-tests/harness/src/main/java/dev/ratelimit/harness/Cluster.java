package dev.ratelimit.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * Separate JVMs of one packaged application, clustered on 127.0.0.1.
 *
 * <p>No node outlives this JVM. {@link #close} and a shutdown hook kill them, and may race, since killing twice does no
 * harm. If this JVM is itself killed, each node's {@link Tether} ends it.
 */
public final class Cluster implements AutoCloseable {

    static final String LOOPBACK = "127.0.0.1";
    private static final Duration FORM_WITHIN = Duration.ofMinutes(2);

    private final List<Node> nodes = new CopyOnWriteArrayList<>();
    private final Thread onExit = new Thread(this::killAll, "kill-nodes");

    private Cluster() {}

    /**
     * Starts a node for each spec, and returns when all of them take requests and see each other.
     *
     * @param application the application's {@code quarkus-run.jar}
     * @param directory where the nodes run and log
     */
    public static Cluster start(Path application, Path directory, List<NodeSpec> specs)
            throws IOException, InterruptedException {
        if (!Files.isRegularFile(application)) {
            throw new IllegalArgumentException(application + " does not exist. Build it with: mvn package -DskipTests");
        }
        Cluster cluster = new Cluster();
        Runtime.getRuntime().addShutdownHook(cluster.onExit);
        try {
            cluster.launch(application, Files.createDirectories(directory), specs);
            cluster.awaitFormed();
            return cluster;
        } catch (IOException | InterruptedException | RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    public List<Node> nodes() {
        return List.copyOf(nodes);
    }

    /** The node whose turn it is, when calls go round the nodes as a load balancer would send them. */
    public Node node(int turn) {
        return nodes.get(turn % nodes.size());
    }

    @Override
    public void close() {
        killAll();
        try {
            Runtime.getRuntime().removeShutdownHook(onExit);
        } catch (IllegalStateException expected) {
            // The JVM is already shutting down, and the hook finds nothing left to kill.
        }
    }

    private void launch(Path application, Path directory, List<NodeSpec> specs) throws IOException {
        String tether = Tether.install(directory);
        List<Integer> ports = freePorts(2 * specs.size());
        List<Integer> clusterPorts = ports.subList(specs.size(), ports.size());
        String members =
                clusterPorts.stream().map(port -> LOOPBACK + ":" + port).collect(Collectors.joining(","));
        for (int i = 0; i < specs.size(); i++) {
            NodeSpec spec = specs.get(i)
                    .withFlag(tether)
                    .withProperty("quarkus.rate-limit.cluster.members", members)
                    .withProperty("quarkus.rate-limit.cluster.bind-address", LOOPBACK)
                    .withProperty(
                            "quarkus.rate-limit.cluster.port",
                            clusterPorts.get(i).toString());
            nodes.add(Node.start("node-" + (i + 1), application, spec, ports.get(i), directory));
        }
    }

    private void awaitFormed() throws InterruptedException {
        long deadline = System.nanoTime() + FORM_WITHIN.toNanos();
        while (!nodes.stream().allMatch(node -> node.servesAmong(nodes.size()))) {
            for (Node node : nodes) {
                if (!node.isAlive()) {
                    throw new IllegalStateException(node + " ended while starting:\n" + node.log());
                }
            }
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("No cluster formed in " + FORM_WITHIN.toSeconds() + " s:"
                        + nodes.stream()
                                .map(node -> "\n" + node + ":\n" + node.log())
                                .collect(Collectors.joining()));
            }
            Thread.sleep(100);
        }
    }

    private void killAll() {
        nodes.forEach(Node::kill);
    }

    /** Holds each port until all are chosen, so that they differ. */
    private static List<Integer> freePorts(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        try {
            for (int i = 0; i < count; i++) {
                sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return sockets.stream().map(ServerSocket::getLocalPort).toList();
        } finally {
            for (ServerSocket socket : sockets) {
                socket.close();
            }
        }
    }
}
