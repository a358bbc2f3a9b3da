package dev.ratelimit.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.PostgresProcess;
import dev.ratelimit.harness.RedisProcess;
import dev.ratelimit.harness.Request;
import dev.ratelimit.harness.ScalingCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabasesIT {
    private static final Path APPLICATION = Path.of("target/quarkus-app/quarkus-run.jar");
    private static final String REMOTE = "quarkus.rate-limit.remote.";

    private final Load load = new Load();

    @AfterEach
    void stop() {
        load.close();
    }

    private static Cluster start(String name, NodeSpec... specs) throws Exception {
        return Cluster.start(APPLICATION, Path.of("target/nodes", name), List.of(specs));
    }

    private Call get(Node node, String path) {
        return load.once(new Request(path, node.uri(path), Map.of()));
    }

    private void assertShareOneQuota(Cluster cluster) throws InterruptedException {
        assertThat(load.inTurn(14, turn -> new Request("ann", cluster.node(turn).uri("/orders/ann"), Map.of()))
                        .admitted())
                .isEqualTo(10);
        for (Node node : cluster.nodes()) {
            assertThat(get(node, "/q/health/ready").body().replaceAll("\\s", ""))
                    .contains("\"store\":\"remote\"", "\"state\":\"available\"");
            await().untilAsserted(() -> assertThat(get(node, "/q/metrics").body())
                    .contains("ratelimit_store_keys 1.0", "ratelimit_cluster_nodes 2.0"));
            node.stop();
            // Quarkus registers its Redis gauges again for a client's second connection, and Micrometer warns of that.
            assertThat(node.log().lines().filter(line -> !line.contains("name='redis.")))
                    .noneMatch(line -> line.contains("WARN") || line.contains("ERROR"));
        }
    }

    @Test
    @EnabledIf(
            value = "dev.ratelimit.harness.RedisProcess#isAvailable",
            disabledReason = "redis-server is not installed")
    void theUnnamedAndANamedRedisClientShareAQuota() throws Exception {
        try (RedisProcess redis = RedisProcess.started();
                Cluster cluster = start(
                        "redis",
                        NodeSpec.standard().withRedis(redis),
                        NodeSpec.standard()
                                .withProperty(REMOTE + "redis", "limits")
                                .withProperty("quarkus.redis.limits.active", "true")
                                .withProperty("quarkus.redis.limits.hosts", redis.url()))) {
            assertShareOneQuota(cluster);
        }
    }

    @Test
    @EnabledIf(
            value = "dev.ratelimit.harness.PostgresProcess#isAvailable",
            disabledReason = "postgresql is not installed")
    void theUnnamedAndANamedDatasourceShareAQuota() throws Exception {
        try (PostgresProcess postgres = PostgresProcess.started();
                Cluster cluster = start(
                        "postgres",
                        NodeSpec.standard().withPostgres(postgres),
                        NodeSpec.standard()
                                .withProperty(REMOTE + "datasource", "limits")
                                .withProperty("quarkus.datasource.limits.jdbc.url", postgres.url())
                                .withProperty("quarkus.datasource.limits.username", PostgresProcess.USER)
                                .withProperty("quarkus.datasource.limits.password", PostgresProcess.PASSWORD))) {
            assertShareOneQuota(cluster);
        }
    }

    @Test
    @EnabledIf(
            value = "dev.ratelimit.harness.PostgresProcess#isAvailable",
            disabledReason = "postgresql is not installed")
    void aChargeOutlastsARollbackAndNeedsNoConnectionOfTheApplication() throws Exception {
        try (PostgresProcess postgres = PostgresProcess.started();
                Cluster cluster = start("transactions", NodeSpec.standard().withPostgres(postgres))) {
            postgres.sql("CREATE TABLE orders (id int)");
            Node node = cluster.node(0);

            assertThat(get(node, "/orders/ann/rolled-back").status()).isEqualTo(409);
            assertThat(get(node, "/orders/ann/with-all-connections").status()).isEqualTo(200);

            assertThat(postgres.sql("SELECT count(*) FROM orders")).isEqualTo("0");
            assertThat(get(node, "/orders/ann/used").body()).isEqualTo("2");
        }
    }

    @Test
    void oneNodeRunsWithoutInfinispanAndJGroups() throws Exception {
        assertThat(APPLICATION.resolveSibling("lib/main").toFile().list())
                .isNotEmpty()
                .noneMatch(jar -> jar.contains("infinispan") || jar.contains("jgroups"));
        try (Cluster cluster = start("alone", NodeSpec.standard().alone())) {
            assertThat(load.inTurn(
                                    14,
                                    turn -> new Request("ann", cluster.node(0).uri("/orders/ann"), Map.of()))
                            .admitted())
                    .isEqualTo(10);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "cluster.members, 127.0.0.1:1, a cluster needs org.infinispan:infinispan-core",
        "remote.redis, default, Set quarkus.redis.hosts",
        "remote.datasource, billing, Set quarkus.datasource.billing.jdbc.url"
    })
    void aStoreThatTheApplicationLacksStopsStartUp(String property, String value, String cure) throws Exception {
        NodeSpec spec = NodeSpec.standard().withProperty("quarkus.rate-limit." + property, value);
        try (ScalingCluster cluster = new ScalingCluster(APPLICATION, Path.of("target/nodes", property), 1)) {
            Node node = cluster.start(0, spec);

            await().atMost(Duration.ofMinutes(1)).until(() -> !node.isAlive());
            assertThat(node.log()).contains(cure);
        }
    }
}
