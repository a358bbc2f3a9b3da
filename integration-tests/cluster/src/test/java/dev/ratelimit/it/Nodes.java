package dev.ratelimit.it;

import static io.restassured.RestAssured.given;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The three JVMs that all tests share. They differ, as nodes do during a rollout: the second lets Quarkus believe
 * forwarded headers, and the third has a lower limit for one policy and, if there is one, a newer JDK.
 */
final class Nodes implements AutoCloseable {

    static final int COUNT = 3;
    static final int WITH_LOWER_LIMIT = 2;
    private static final int WITH_NEWER_JDK = 2;

    private final Optional<Path> newerJdk = NewerJdk.find();
    private final Load load = new Load();
    private final Server server = Boolean.getBoolean("store.remote") ? Server.start(1) : null;
    private final Cluster cluster;

    Nodes() throws IOException, InterruptedException {
        NodeSpec first = (server == null
                        ? NodeSpec.standard()
                        : NodeSpec.standard().withServer(server.hosts()))
                .withPatientStore()
                .withVariable("QUARKUS_RATE_LIMIT_POLICIES_FROM_THE_ENVIRONMENT_PER_KEY", "2/h");
        NodeSpec second = first.withProperty("quarkus.http.proxy.proxy-address-forwarding", "true")
                .withProperty("quarkus.http.proxy.allow-x-forwarded", "true");
        NodeSpec third = first.withProperty("quarkus.rate-limit.policies.changed.per-key", "10/h")
                .withJavaHome(newerJdk.orElse(first.javaHome()));
        cluster = Cluster.start(
                Path.of("target/quarkus-app/quarkus-run.jar"), Path.of("target/nodes"), List.of(first, second, third));
        load.inTurn(90, turn -> request(turn, "warm-" + turn / 10, "/warm-up"));
    }

    static String newUser() {
        return UUID.randomUUID().toString();
    }

    List<Node> all() {
        return cluster.nodes();
    }

    /** The turn that reaches a node with virtual threads. */
    Optional<Integer> withVirtualThreads() {
        return newerJdk.map(home -> WITH_NEWER_JDK);
    }

    Load load() {
        return load;
    }

    /** An anonymous request to the node whose turn it is. */
    RequestSpecification at(int turn) {
        URI node = cluster.node(turn).uri("");
        return given().baseUri(node.toString()).port(node.getPort());
    }

    RequestSpecification at(int turn, String user) {
        return at(turn).headers(headers(user));
    }

    /** The same as a request for {@link #load}, which keeps its connections and so can send many. */
    Request request(int turn, String user, String path) {
        return new Request(user, cluster.node(turn).uri(path), headers(user));
    }

    Request forwarded(int turn, String forwardedFor, String path) {
        return new Request(forwardedFor, cluster.node(turn).uri(path), Map.of("X-Forwarded-For", forwardedFor));
    }

    @Override
    public void close() {
        load.close();
        cluster.close();
        if (server != null) {
            server.close();
        }
    }

    private static Map<String, String> headers(String user) {
        byte[] login = (user + ":" + AnyUser.PASSWORD).getBytes(StandardCharsets.UTF_8);
        return Map.of("Authorization", "Basic " + Base64.getEncoder().encodeToString(login), Witness.TAG, user);
    }
}
