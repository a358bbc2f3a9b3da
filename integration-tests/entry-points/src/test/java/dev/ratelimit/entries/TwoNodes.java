package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The two JVMs that all tests share. The first has the separate gRPC server, and the second the Vert.x one. A test fails if a
 * node has logged a warning, such as that of a blocked event loop, an error or a stack trace.
 */
final class TwoNodes implements BeforeAllCallback, AfterEachCallback {
    static final List<Integer> BOTH = List.of(0, 1);

    private static final Map<Node, Integer> LOG_READ = new HashMap<>();
    private static Cluster cluster;
    private static int separateGrpcPort;

    static URI uri(int node, String path) {
        return cluster.node(node).uri(path);
    }

    static int grpcPort(int node) {
        return node == 0 ? separateGrpcPort : uri(node, "").getPort();
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(TwoNodes.class, key -> start(), Cluster.class);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        StringBuilder news = new StringBuilder();
        for (Node node : cluster.nodes()) {
            String log = node.log();
            news.append(log.substring(LOG_READ.put(node, log.length())));
        }
        assertThat(news.toString()).as("the nodes' logs").doesNotContain(" WARN ", " ERROR ", "\tat ");
    }

    private static Cluster start() {
        try {
            separateGrpcPort = Cluster.freePorts(1).get(0);
            NodeSpec node = NodeSpec.standard().withPatientStore();
            cluster = Cluster.start(
                    Path.of("target/quarkus-app/quarkus-run.jar"),
                    Path.of("target/nodes"),
                    List.of(
                            node.withProperty("quarkus.grpc.server.use-separate-server", "true")
                                    .withProperty("quarkus.grpc.server.port", Integer.toString(separateGrpcPort)),
                            node.withProperty("quarkus.grpc.server.use-separate-server", "false")));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException("The nodes did not start", e);
        }
        cluster.nodes().forEach(node -> LOG_READ.put(node, node.log().length()));
        return cluster;
    }

    static List<String> wholeLogs() {
        return cluster.nodes().stream().map(Node::log).toList();
    }
}
