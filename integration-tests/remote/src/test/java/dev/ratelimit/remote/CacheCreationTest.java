package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.infinispan.client.hotrod.configuration.ClientIntelligence.BASIC;
import static org.infinispan.client.hotrod.configuration.ClientIntelligence.HASH_DISTRIBUTION_AWARE;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.infinispan.commons.configuration.StringConfiguration;
import org.infinispan.configuration.cache.CacheMode;
import org.infinispan.configuration.cache.Configuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which caches a node creates on a server that has none. */
class CacheCreationTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Map<String, String> SHOP = Map.of("remote.name", "shop", "store.max-keys", "5000");

    private final Nodes nodes = new Nodes();
    private final Clients clients = new Clients();
    private Server server;

    @AfterEach
    void stop() {
        nodes.close();
        clients.close();
        server.close();
    }

    private List<Configuration> caches() {
        return Stream.of("rate-limit.shop.global", "rate-limit.shop.per-key")
                .map(server::configurationOf)
                .toList();
    }

    @Test
    void aServerThatIsNotClusteredGetsLocalCaches() throws IOException {
        server = Server.notClustered();
        server.startEmpty();
        try (Warnings warnings = new Warnings("dev.ratelimit")) {
            clients.addTo(nodes, server.hosts(), HASH_DISTRIBUTION_AWARE, SHOP);
            clients.addTo(nodes, server.hosts(), HASH_DISTRIBUTION_AWARE, SHOP);

            nodes.at(0).policy("fifty").key("ann").cost(20).acquireAndAwait();

            assertThat(warnings.all()).isEmpty();
        }
        assertThat(nodes.at(1).policy("fifty").key("ann").peekAndAwait().used()).isEqualTo(20);
        assertThat(caches()).extracting(cache -> cache.clustering().cacheMode()).containsOnly(CacheMode.LOCAL);
        assertThat(caches()).extracting(cache -> cache.memory().maxCount()).containsOnly(-1L);
    }

    @Test
    void nodesThatStartTogetherOnAServerThatIsNotClusteredShareTheirBuckets() throws IOException {
        server = Server.notClustered();
        server.startEmpty();
        List<CompletableFuture<Engine>> starts = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> clients.addTo(nodes, server.hosts(), BASIC, SHOP), task -> new Thread(task).start()))
                .limit(4)
                .toList();
        await().atMost(PATIENCE)
                .until(() -> starts.stream()
                        .allMatch(node -> !node.join().storage().status().failing()));

        IntStream.range(0, 4)
                .forEach(node -> nodes.at(node).policy("fifty").key("ann").acquireAndAwait());

        assertThat(nodes.at(0).policy("fifty").key("ann").peekAndAwait().used()).isEqualTo(4);
    }

    @Test
    void aPassingFailureOfAClusteredServerLeadsToNoLocalCache() throws IOException {
        server = Server.start(1);
        server.failNextCreation();
        try (Warnings warnings = new Warnings("dev.ratelimit")) {
            Engine node = clients.addTo(nodes, server.hosts(), BASIC, SHOP);

            await().atMost(PATIENCE).until(() -> !node.storage().status().failing());

            assertThat(warnings.all()).anyMatch(warning -> warning.contains("a passing failure"));
        }
        assertThat(caches()).extracting(cache -> cache.clustering().cacheMode()).containsOnly(CacheMode.DIST_SYNC);
    }

    @Test
    void quotasAndLockoutsOutliveAFloodInACacheThatAnEarlierReleaseHasBounded() throws IOException {
        server = Server.start(1);
        clients.to(server.hosts(), BASIC)
                .administration()
                .getOrCreateCache(
                        "rate-limit.shop.per-key",
                        new StringConfiguration(
                                "<distributed-cache mode=\"SYNC\" statistics=\"true\"><encoding media-type=\"application/octet-stream\"/><memory max-count=\"300\"/></distributed-cache>"));
        Engine node =
                clients.addTo(nodes, server.hosts(), BASIC, Map.of("remote.name", "shop", "store.max-keys", "300"));
        List<String> users = IntStream.range(0, 40).mapToObj(i -> "user-" + i).toList();
        for (String user : users) {
            nodes.at(0).policy("monthly").key(user).cost(3).acquireAndAwait();
            nodes.at(0).policy("fifty").key(user).cost(30).acquireAndAwait();
            nodes.at(0).policy("login").key(user).pauseAndAwait(Duration.ofHours(1));
        }

        IntStream.range(0, 2000)
                .forEach(i -> nodes.at(0).policy("metered").key("flood-" + i).acquireAndAwait());

        await().atMost(PATIENCE)
                .until(() -> node.storage().status().evictions() >= 1700
                        && node.storage().status().keys() <= 300);
        for (String user : users) {
            assertThat(Stream.of("monthly", "fifty", "login")
                            .map(policy -> nodes.at(0)
                                    .policy(policy)
                                    .key(user)
                                    .peekAndAwait()
                                    .available()))
                    .containsExactly(4L, 20L, 0L);
        }
    }
}
