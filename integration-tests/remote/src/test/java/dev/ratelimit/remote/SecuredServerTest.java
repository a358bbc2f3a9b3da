package dev.ratelimit.remote;

import static dev.ratelimit.runtime.store.cluster.cache.ServerSecurity.HOST_NAME;
import static dev.ratelimit.runtime.store.cluster.cache.ServerSecurity.MECHANISM;
import static dev.ratelimit.runtime.store.cluster.cache.ServerSecurity.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.infinispan.client.hotrod.configuration.ClientIntelligence.HASH_DISTRIBUTION_AWARE;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import dev.ratelimit.runtime.store.cluster.cache.ServerSecurity;
import dev.ratelimit.runtime.store.hotrod.HotRodServer;
import dev.ratelimit.runtime.store.remote.RemoteStore;
import dev.ratelimit.runtime.time.SteadyClock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.infinispan.client.hotrod.RemoteCacheManager;
import org.infinispan.client.hotrod.configuration.ConfigurationBuilder;
import org.infinispan.commons.configuration.StringConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that asks for TLS, a login and roles. A user's name lists its roles. */
class SecuredServerTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static ServerSecurity security;
    private static Server server;

    private final String name = UUID.randomUUID().toString();
    private final Nodes nodes = new Nodes();
    private final Clients clients = new Clients();
    private final Warnings warnings = new Warnings("dev.ratelimit");

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        security = ServerSecurity.create();
        server = new Server(1).securedBy(security);
        server.startEmpty();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @AfterEach
    void stop() {
        warnings.close();
        nodes.close();
        clients.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"deployer", "CREATE"})
    void theseRolesCreateTheCaches(String user) {
        add(login(user));
        add(login(user));

        nodesShareABucket();
    }

    @Test
    void aDeployerCreatesTheCachesOnAServerThatIsNotClustered() throws IOException {
        try (Server alone = Server.notClustered().securedBy(security)) {
            alone.startEmpty();
            add(login(alone, "deployer"));
            add(login(alone, "deployer"));

            nodesShareABucket();
            nodes.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"application", "READ+WRITE"})
    void theseRolesUseReadyCaches(String user) throws IOException {
        createCachesAsTheManualSays();
        add(login(user));
        add(login(user));

        nodesShareABucket();
    }

    @ParameterizedTest
    @CsvSource({"READ+WRITE, 0", "READ+WRITE+MONITOR, 1"})
    void countingTheBucketsNeedsMonitor(String user, long counted) throws IOException {
        createCachesAsTheManualSays();
        assertThat(enter(add(login(user)))).isInstanceOf(LimitResult.Admitted.class);
        HotRodServer asUser = new HotRodServer(clients.to(login(user)), "default", name);
        try (RemoteStore store = RemoteStore.start(asUser, 1, 1000, Timeouts.both(PATIENCE), new SteadyClock())) {
            store.sweep();

            assertThat(store.size().keys()).isEqualTo(counted);
        }
    }

    @ParameterizedTest
    @CsvSource({"READ+WRITE, MONITOR", "READ+WRITE+MONITOR, BULK_READ"})
    void aUserWhoMayNotEvictIsToldOnce(String user, String missing) throws IOException {
        createCachesAsTheManualSays();
        add(login(user));
        List.of("ann", "ben")
                .forEach(caller -> nodes.at(0).policy("fifty").key(caller).acquireAndAwait());
        HotRodServer asUser = new HotRodServer(clients.to(login(user)), "default", name);
        nodes.close();
        try (RemoteStore store = RemoteStore.start(asUser, 1, 1, Timeouts.both(PATIENCE), new SteadyClock())) {
            await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10)).until(() -> {
                store.sweep();
                return !warnings.all().isEmpty();
            });
            store.sweep();
        }

        assertThat(warnings.all())
                .singleElement()
                .asString()
                .contains("store.max-keys does not apply", "lacks '" + missing + "'");
    }

    @Test
    void cachesThatANodeHasCreatedAreOpenToAnyRole() {
        add(login("deployer"));
        add(login("observer"));

        nodesShareABucket();
    }

    @ParameterizedTest
    @CsvSource({"observer, WRITE", "WRITE, READ"})
    void readyCachesRefuseOtherRoles(String user, String missing) throws IOException {
        createCachesAsTheManualSays();

        failsWithOneWarning(add(login(user)), "The user lacks a permission", "lacks '" + missing + "'");
    }

    @Test
    void aUserWhoMayNotCreateTheCachesWaitsForThem() throws IOException {
        Engine node = add(login("application"));
        failsWithOneWarning(node, "'deployer' to create the caches", "lacks 'CREATE'");

        createCachesAsTheManualSays();

        await().atMost(PATIENCE).until(() -> enter(node) instanceof LimitResult.Admitted);
    }

    @Test
    void aWrongPasswordIsReportedOnceHoweverOftenItIsTried() {
        ConfigurationBuilder client = login("deployer");
        client.security().authentication().password("wrong");
        AtomicInteger attempts = new AtomicInteger();
        Engine node = add(new RemoteCacheManager(client.build()) {
            @Override
            public Set<String> getCacheNames() {
                try {
                    return super.getCacheNames();
                } finally {
                    attempts.incrementAndGet();
                }
            }
        });

        await().atMost(PATIENCE).until(() -> attempts.get() > 1);

        failsWithOneWarning(node, "The server refuses the login", "Invalid credentials");
    }

    @Test
    void aMissingLoginIsReported() {
        ConfigurationBuilder client = login("deployer");
        client.security().authentication().disable();

        failsWithOneWarning(add(client), "The server refuses the login", "requires authentication");
    }

    @Test
    void anUntrustedCertificateIsReported() throws IOException, InterruptedException {
        ConfigurationBuilder client = login("deployer");
        client.security()
                .ssl()
                .trustStoreFileName(ServerSecurity.create().keyStore().toString());

        failsWithOneWarning(add(client), "certificate is not trusted");
    }

    @Test
    void aCertificateForAnotherHostIsReported() {
        ConfigurationBuilder client = login("deployer");
        client.security().ssl().sniHostName("other");

        failsWithOneWarning(add(client), "certificate is not trusted", "matching other");
    }

    private static ConfigurationBuilder login(String user) {
        return login(server, user);
    }

    private static ConfigurationBuilder login(Server at, String user) {
        ConfigurationBuilder client = Clients.configuration(at.hosts(), HASH_DISTRIBUTION_AWARE);
        client.security()
                .ssl()
                .trustStoreFileName(security.keyStore().toString())
                .trustStorePassword(PASSWORD.toCharArray())
                .sniHostName(HOST_NAME);
        client.security()
                .authentication()
                .saslMechanism(MECHANISM)
                .username(user)
                .password(PASSWORD);
        return client;
    }

    private Engine add(ConfigurationBuilder client) {
        return add(new RemoteCacheManager(client.build()));
    }

    private Engine add(RemoteCacheManager client) {
        return clients.addTo(nodes, client, Map.of("remote.name", name, "policies.fifty.on-store-failure", "reject"));
    }

    private void createCachesAsTheManualSays() throws IOException {
        String perKey = Files.readString(Path.of("../../docs/operations/server.md"))
                .replaceFirst("(?s).*?```xml\n(.*?)```.*", "$1");
        RemoteCacheManager admin = clients.to(login("admin"));
        Map.of("global", perKey.replaceAll("<memory.*", ""), "per-key", perKey)
                .forEach((cache, xml) -> admin.administration()
                        .createCache("rate-limit." + name + "." + cache, new StringConfiguration(xml)));
    }

    private void nodesShareABucket() {
        RateLimiter.Call first = nodes.at(0).policy("fifty").key("ann");
        RateLimiter.Call second = nodes.at(1).policy("fifty").key("ann");
        first.cost(20).acquireAndAwait();
        second.cost(5).acquireAndAwait();

        assertThat(first.peekAndAwait().used()).isEqualTo(25);
        assertThat(warnings.all()).isEmpty();
    }

    private void failsWithOneWarning(Engine node, String... words) {
        assertThat(enter(node))
                .isInstanceOfSatisfying(
                        LimitResult.Refused.class,
                        refused -> assertThat(refused.status()).isEqualTo(503));
        assertThat(warnings.all())
                .filteredOn(warning -> !warning.startsWith("The rate limit store has failed"))
                .singleElement()
                .asString()
                .contains(words)
                .doesNotContain(PASSWORD);
    }

    private static LimitResult enter(Engine node) {
        Policy policy = node.policies().get("fifty");
        return node.limiter()
                .acquire(
                        List.of(LimitRequest.of(policy, CallerHints.of(policy.keySources(false), null))),
                        Origin.NOWHERE)
                .join();
    }
}
