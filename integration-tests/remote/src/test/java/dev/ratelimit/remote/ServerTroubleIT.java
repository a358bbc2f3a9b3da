package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import dev.ratelimit.harness.Sender;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import dev.ratelimit.runtime.store.cluster.cache.ServerSecurity;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Three JVMs whose server is down when they start, comes up, is lost, and comes back empty. It asks for TLS and a login. */
class ServerTroubleIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final Load load = new Load();
    private Cluster cluster;

    private static NodeSpec node(String client) {
        return NodeSpec.standard().withPatientStore().withProperty("quarkus.rate-limit.remote.client", client);
    }

    private static Cluster start(List<NodeSpec> specs) throws IOException, InterruptedException {
        return Cluster.start(Path.of("target/quarkus-app/quarkus-run.jar"), Path.of("target/nodes"), specs);
    }

    @AfterEach
    void stop() {
        load.close();
        if (cluster != null) {
            cluster.close();
        }
    }

    @Test
    void policiesFollowOnStoreFailureAndTheLimiterRecoversByItself() throws IOException, InterruptedException {
        ServerSecurity security = ServerSecurity.create();
        try (Server server = new Server(1).securedBy(security)) {
            String client = "quarkus.infinispan-client.limits.";
            NodeSpec spec = node("limits")
                    .withProperty(client + "hosts", server.hosts())
                    .withProperty(client + "username", "deployer")
                    .withProperty(client + "password", ServerSecurity.PASSWORD)
                    .withProperty(client + "trust-store", security.keyStore().toString())
                    .withProperty(client + "trust-store-password", ServerSecurity.PASSWORD)
                    .withProperty(client + "sni-host-name", ServerSecurity.HOST_NAME);
            cluster = start(List.of(spec.withProperty("quarkus.rate-limit.remote.expected-nodes", "2"), spec, spec));
            awaitHealth("failing", 1);
            assertThat(admitted(0, "/shared/ann"))
                    .as("one of two expected nodes")
                    .isEqualTo(15);
            assertThat(admitted(1, "/shared/bob"))
                    .as("a node that knows of no other")
                    .isEqualTo(30);
            othersFollowTheirSetting();

            server.startEmpty();
            awaitHealth("available", 3);
            isExactAndBounded("cyd");
            assertThat(get(0, "/q/metrics").body())
                    .containsPattern("ratelimit_store_latency_seconds_count [1-9]")
                    .contains("ratelimit_cluster_nodes 3.0");

            server.close();
            assertThat(load.atOnce(90, turn -> request(turn, "/shared/dee")).admitted())
                    .as("a third on each node")
                    .isEqualTo(30);
            assertThat(admitted(0, "/shared/cyd")).as("a drained caller").isZero();
            awaitHealth("failing", 3);
            othersFollowTheirSetting();
            assertThat(get(0, "/q/metrics").body()).contains("ratelimit_store_failing 1.0");

            server.startEmpty();
            awaitHealth("available", 3);
            isExactAndBounded("eve");
            // A node reports what it spent just after it shows as available, so this comes after other traffic.
            assertThat(admitted(1, "/shared/dee")).as("what the outage spent").isZero();

            cluster.node(2).stop();
            await().atMost(Duration.ofSeconds(4))
                    .until(() -> get(0, "/q/health/ready").body().contains("\"nodes\": 2"));
            for (Node node : cluster.nodes()) {
                assertThat(node.log()).contains("Rate limits are remote: ").doesNotContain("Rate limits are local");
                assertThat(node.log().lines().filter(line -> line.contains("WARN  [dev.ratelimit")))
                        .as("each outage and its cause, once")
                        .hasSizeBetween(3, 4);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"limitz, Set quarkus.infinispan-client.limitz.hosts", "default, Set quarkus.infinispan-client.hosts"})
    void anUnknownClientStopsStartUp(String client, String cure) {
        assertThatThrownBy(() -> start(
                        List.of(node(client).withProperty("quarkus.infinispan-client.limitz.hosts", "127.0.0.1:1"))))
                .hasMessageContainingAll("ended while starting", "no such Infinispan client", cure);
    }

    private void isExactAndBounded(String caller) throws InterruptedException {
        Calls calls = load.atOnce(180, turn -> request(turn, "/shared/" + caller));
        assertThat(List.of(calls.admitted(), calls.refused())).containsExactly(30, 150);

        Calls busy = load.paced(Duration.ofSeconds(3), List.of(new Sender(120, turn -> request(turn, "/busy"))));
        // On a server, the bound allows for the nodes' times to differ by a round trip. A new connection's first ones
        // are
        // slow, so this adds the tokens of a third of a second.
        assertThat(new Bound(30, 60 + 10).tightestWindow(busy)).matches(Bound.Window::withinBound);
        assertThat(busy.admitted()).isGreaterThan(130);
        assertThat(get(0, "/strict").status()).isEqualTo(200);
    }

    private void othersFollowTheirSetting() {
        assertThat(get(0, "/strict").status()).isEqualTo(503);
        assertThat(admitted(0, "/lenient")).isEqualTo(40);
        assertThat(get(0, "/q/health/live").status()).isEqualTo(200);
    }

    private void awaitHealth(String state, int nodes) {
        for (int node = 0; node < 3; node++) {
            int turn = node;
            await().atMost(PATIENCE)
                    .untilAsserted(
                            () -> assertThat(get(turn, "/q/health/ready").body().replaceAll("\\s", ""))
                                    .contains(
                                            "\"name\":\"Ratelimits\",\"status\":\"UP\"",
                                            "\"store\":\"remote\"",
                                            "\"state\":\"" + state,
                                            "\"nodes\":" + nodes));
        }
    }

    private int admitted(int node, String path) {
        return load.inTurn(40, turn -> request(node, path)).admitted();
    }

    private Call get(int node, String path) {
        return load.once(request(node, path));
    }

    private Request request(int turn, String path) {
        return new Request(path, cluster.node(turn).uri(path), Map.of());
    }
}
