package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The application that was built for a server, run on Kubernetes with {@code remote.client} blanked. */
class WithoutServerIT {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String WARNING = "Running on Kubernetes without a rate limit cluster";
    private static final NodeSpec POD = NodeSpec.standard()
            .withPatientStore()
            .withProperty("quarkus.rate-limit.policies.light.per-key", "100/s")
            .withProperty("quarkus.rate-limit.policies.light.paths", "/lenient")
            .withProperty("quarkus.rate-limit.policies.light.local-shares", "true")
            .withVariable("KUBERNETES_SERVICE_HOST", "127.0.0.1")
            .withVariable("QUARKUS_RATE_LIMIT_REMOTE_CLIENT", "");

    private static Load load;
    private static Cluster cluster;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        load = new Load();
        cluster =
                Cluster.start(Path.of("target/quarkus-app/quarkus-run.jar"), Path.of("target/pods"), List.of(POD, POD));
    }

    @AfterAll
    static void stop() {
        load.close();
        cluster.close();
    }

    @Test
    void healthAndMetricsDescribeTheCluster() throws InterruptedException {
        assertThat(load.inTurn(40, turn -> request(cluster.node(turn), "/shared/ann"))
                        .admitted())
                .isEqualTo(30);
        for (Node node : cluster.nodes()) {
            assertThat(node.log()).doesNotContain(WARNING);
            assertThat(health(node)).contains("\"store\":\"clustered\"", "\"state\":\"available\"", "\"nodes\":2");
            assertThat(get(node, "/q/metrics"))
                    .containsPattern("ratelimit_store_latency_seconds_count [1-9]")
                    .contains("ratelimit_cluster_nodes 2.0", "ratelimit_store_keys 1.0", "ratelimit_store_failing 0.0");
        }

        cluster.node(1).stop();
        await().atMost(PATIENCE).until(() -> health(cluster.node(0)).contains("\"nodes\":1"));
        assertThat(get(cluster.node(0), "/q/metrics"))
                .contains("ratelimit_cluster_nodes 1.0", "ratelimit_store_keys 1.0");
        await().atMost(PATIENCE).untilAsserted(() -> {
            get(cluster.node(0), "/lenient");
            assertThat(get(cluster.node(0), "/q/metrics"))
                    .containsPattern("ratelimit_shares_admitted_total [1-9]")
                    .contains("ratelimit_shares_recalls_total");
        });
    }

    @Test
    void aPodThatSharesNothingIsWarned() throws IOException {
        Node alone = cluster.startOutsider(POD.withProperty("quarkus.rate-limit.remote.client", ""));
        await().atMost(PATIENCE).until(() -> alone.log().contains("Listening on: "));

        assertThat(alone.log())
                .contains(
                        "Rate limits are local: 1 node",
                        WARNING,
                        "'light' uses no local shares: the nodes form no embedded cluster");
        assertThat(health(alone)).contains("\"store\":\"local\"");
    }

    private static String health(Node node) {
        return get(node, "/q/health/ready").replaceAll("\\s", "");
    }

    private static String get(Node node, String path) {
        return load.once(request(node, path)).body();
    }

    private static Request request(Node node, String path) {
        return new Request(path, node.uri(path), Map.of());
    }
}
