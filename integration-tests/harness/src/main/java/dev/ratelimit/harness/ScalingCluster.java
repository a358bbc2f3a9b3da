package dev.ratelimit.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Like {@link Cluster}, but the test starts each node itself, so their number can change. Each index has fixed ports on
 * 127.0.0.1, and each start has its own log. If this JVM ends without {@link #close}, each node's {@link Tether} ends it.
 */
public final class ScalingCluster implements AutoCloseable {

    private final Map<Integer, Node> nodes = new ConcurrentHashMap<>();
    private final Path application;
    private final Path directory;
    private final String tether;
    private final List<Integer> httpPorts;
    private final List<Integer> clusterPorts;
    private int starts;

    /**
     * @param application the application's {@code quarkus-run.jar}
     * @param directory where the nodes log, and have their working folders
     */
    public ScalingCluster(Path application, Path directory, int maxNodes) throws IOException {
        this.application = application;
        this.directory = Files.createDirectories(directory);
        this.tether = Tether.install(directory);
        List<Integer> ports = Cluster.freePorts(2 * maxNodes);
        this.httpPorts = ports.subList(0, maxNodes);
        this.clusterPorts = ports.subList(maxNodes, ports.size());
    }

    /** Starts a JVM, and does not wait for it to take requests. */
    public Node start(int index, NodeSpec spec) throws IOException {
        if (node(index).isPresent()) {
            throw new IllegalStateException(nodes.get(index) + " is still running");
        }
        String members =
                clusterPorts.stream().map(port -> Cluster.LOOPBACK + ":" + port).collect(Collectors.joining(","));
        NodeSpec clustered = spec.withProperty("quarkus.rate-limit.cluster.members", members)
                .withProperty("quarkus.rate-limit.cluster.bind-address", Cluster.LOOPBACK)
                .withProperty("quarkus.rate-limit.cluster.port", Integer.toString(clusterPorts.get(index)));
        Node node = Node.start(
                "start-%03d-node-%d".formatted(++starts, index + 1),
                application,
                (spec.namesItsStore() ? spec : clustered).withFlag(tether),
                httpPorts.get(index),
                directory,
                Files.createDirectories(directory.resolve("node-" + (index + 1))));
        nodes.put(index, node);
        return node;
    }

    /** The node with this index, if its process is alive. */
    public Optional<Node> node(int index) {
        return Optional.ofNullable(nodes.get(index)).filter(Node::isAlive);
    }

    /** The indexes of the nodes whose processes are alive. */
    public List<Integer> running() {
        return IntStream.range(0, httpPorts.size())
                .filter(index -> node(index).isPresent())
                .boxed()
                .toList();
    }

    @Override
    public void close() {
        nodes.values().forEach(Node::kill);
    }
}
