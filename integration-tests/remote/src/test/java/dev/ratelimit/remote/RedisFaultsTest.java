package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.RedisProcess;
import dev.ratelimit.runtime.engine.Engine;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisOptions;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@EnabledIf(value = "dev.ratelimit.harness.RedisProcess#isAvailable", disabledReason = "redis-server is not installed")
class RedisFaultsTest extends DatabaseFaults {

    @Override
    RedisProcess start(Map<String, String> properties) throws IOException {
        RedisProcess redis = closing(RedisProcess.started());
        IntStream.range(0, 2).forEach(node -> clients.addTo(nodes, redis, properties));
        return redis;
    }

    @Test
    void aFullServerIsAnOutage() throws Exception {
        RedisProcess redis = start(Map.of());
        try (Warnings warnings = new Warnings("dev.ratelimit")) {
            assertOutageIsCounted(
                    () -> redis.cli("CONFIG", "SET", "maxmemory", "1"),
                    () -> redis.cli("CONFIG", "SET", "maxmemory", "0"));
            assertThat(warnings.all()).anyMatch(line -> line.contains("The server is full"));
        }
    }

    @Test
    void aReadOnlyServerIsAnOutage() throws Exception {
        RedisProcess redis = start(Map.of());
        RedisProcess gone = closing(RedisProcess.started());
        gone.kill();
        try (Warnings warnings = new Warnings("dev.ratelimit")) {
            assertOutageIsCounted(
                    () -> redis.cli("REPLICAOF", "127.0.0.1", "" + gone.port()),
                    () -> redis.cli("REPLICAOF", "NO", "ONE"));
            assertThat(warnings.all()).anyMatch(line -> line.contains("The server is read-only"));
        }
    }

    @Test
    void aFlushedScriptCacheFailsNoCall() throws IOException {
        RedisProcess redis = start(Map.of());
        billed(0).acquireAndAwait();

        redis.cli("SCRIPT", "FLUSH");

        billed(1).acquireAndAwait();
        assertThat(billed(0).peekAndAwait().used()).isEqualTo(2);
        assertThat(nodes.all()).allMatch(node -> node.storage().status().failures() == 0);
    }

    @Test
    void nodesFollowASentinelToTheNewMaster() throws Exception {
        RedisProcess master = closing(RedisProcess.started());
        RedisProcess replica = closing(RedisProcess.started("replicaof 127.0.0.1 " + master.port()));
        await().atMost(PATIENCE).until(() -> replica.cli("INFO", "replication").contains("master_link_status:up"));
        RedisProcess sentinel = closing(RedisProcess.sentinelOf(master));
        await().atMost(PATIENCE)
                .until(() -> sentinel.cli("SENTINEL", "REPLICAS", "mymaster").contains("ok"));
        IntStream.range(0, 2)
                .forEach(node -> clients.addTo(
                        nodes,
                        new RedisOptions().setType(RedisClientType.SENTINEL).setConnectionString(sentinel.url()),
                        USUAL_TIMEOUT));
        billed(0).cost(3).acquireAndAwait();
        await().until(() -> replica.cli("KEYS", "*:key:*").contains("rate-limit"));

        master.kill();
        IntStream.range(0, 4).forEach(turn -> billed(turn).acquireAndAwait());

        awaitBilled(7);
        assertThat(replica.cli("ROLE")).startsWith("master");
    }

    @Test
    void aServerThatCouldEvictAQuotaStopsStartUpUnlessCountsMayBeLost() throws IOException {
        RedisProcess redis = closing(RedisProcess.started("maxmemory 100mb", "maxmemory-policy volatile-lru"));

        assertThatThrownBy(() -> clients.addTo(nodes, redis, Map.of()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("remote.redis=default", "volatile-lru", "noeviction", "store.durable=false");
        assertThat(clients.addTo(nodes, redis, Map.of("store.durable", "false"))
                        .storage()
                        .status()
                        .failing())
                .isFalse();
    }

    @ParameterizedTest
    @EnumSource(
            value = RedisClientType.class,
            names = {"STANDALONE", "CLUSTER"})
    void aWrongPasswordIsLoggedOnceAndNeverShown(RedisClientType type) throws Exception {
        RedisProcess redis = closing(RedisProcess.started("requirepass right"));
        RedisOptions options =
                new RedisOptions().setType(type).setConnectionString("redis://:wr0ng-s3cret@" + redis.address());

        assertNamesCauseOnce(() -> clients.addTo(nodes, options, Map.of()), "refuses the login", "wr0ng-s3cret");
    }

    @Test
    void theDocumentedPermissionsAreEnough() throws IOException {
        RedisProcess redis = closing(
                RedisProcess.started("user limits on >right ~rate-limit:* +eval +get +set +del +scan +time +info"));
        Engine node = clients.addTo(
                nodes, new RedisOptions().setConnectionString("redis://limits:right@" + redis.address()), Map.of());

        billed(0).acquireAndAwait();

        awaitBilled(1);
        await().until(() -> node.storage().status().keys() == 1);
    }

    @Test
    void tlsWorksOnlyWithATrustedCertificate() throws Exception {
        RedisProcess redis = closing(RedisProcess.withTls());
        RedisOptions trusting = overTls(redis);
        trusting.getNetClientOptions()
                .setTrustOptions(
                        new PemTrustOptions().addCertPath(redis.certificate().toString()));

        clients.addTo(nodes, trusting, Map.of());
        billed(0).acquireAndAwait();
        awaitBilled(1);

        assertNamesCauseOnce(
                () -> clients.addTo(nodes, overTls(redis), Map.of()), "TLS handshake fails", "PRIVATE KEY");
    }

    private static RedisOptions overTls(RedisProcess redis) {
        RedisOptions options = new RedisOptions().setConnectionString("rediss://" + redis.address());
        options.getNetClientOptions().setSsl(true).setHostnameVerificationAlgorithm("HTTPS");
        return options;
    }
}
