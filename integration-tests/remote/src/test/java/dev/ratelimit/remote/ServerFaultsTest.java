package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.infinispan.client.hotrod.configuration.ClientIntelligence.BASIC;
import static org.infinispan.client.hotrod.configuration.ClientIntelligence.HASH_DISTRIBUTION_AWARE;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A server that is there, but not whole, not near or not answering. */
class ServerFaultsTest {
    private final Nodes nodes = new Nodes();
    private final Clients clients = new Clients();
    private Server server;

    @AfterEach
    void stop() {
        nodes.close();
        clients.close();
        server.close();
    }

    private RateLimiter.Call fifty(int node, String caller) {
        return nodes.at(node).policy("fifty").key(caller);
    }

    private static CompletableFuture<LimitResult> enter(Engine node, String name) {
        Policy policy = node.policies().get(name);
        return node.limiter()
                .acquire(
                        List.of(LimitRequest.of(policy, CallerHints.of(policy.keySources(false), null))),
                        Origin.NOWHERE);
    }

    @Test
    void aFrozenServerHoldsUpNoThreadAndIsUsedAgainWhenItThaws() throws IOException {
        server = Server.start(1);
        try (Cable cable = new Cable(server.hosts(), 1)) {
            Engine node = clients.addTo(
                    nodes,
                    cable.host(),
                    BASIC,
                    Map.of("store.timeout", "500ms", "policies.fifty.on-store-failure", "reject"));
            await().until(() -> enter(node, "fifty").join() instanceof LimitResult.Admitted);

            cable.pinched = true;
            CompletableFuture<LimitResult> stuck = enter(node, "fifty");
            assertThat(stuck)
                    .as("long before the client's own timeout")
                    .succeedsWithin(Duration.ofSeconds(10))
                    .matches(result -> ((LimitResult.Refused) result).status() == 503);
            assertThat(enter(node, "fifty")).as("later calls do not wait").isDone();

            cable.pinched = false;
            await().until(() -> enter(node, "fifty").join() instanceof LimitResult.Admitted);
            nodes.close();
        }
    }

    @Test
    void aDistantNodeGetsItsWritesInBetweenThoseOfANearOne() throws IOException {
        server = Server.start(1);
        try (Cable cable = new Cable(server.hosts(), 2)) {
            Engine near = clients.addTo(nodes, server.hosts(), BASIC, Map.of());
            Engine far = clients.addTo(nodes, cable.host(), BASIC, Map.of("store.timeout", "5s"));
            await().until(() -> near.storage().status().nodes() == 2);
            CompletableFuture<Void> farCalls = CompletableFuture.runAsync(
                    () -> IntStream.range(0, 10).forEach(i -> enter(far, "vast").join()));

            for (int round = 0; round < 100_000 && !farCalls.isDone(); round++) {
                Stream.generate(() -> enter(near, "vast"))
                        .limit(4)
                        .toList()
                        .get(0)
                        .join();
            }

            assertThat(farCalls).isCompleted();
            assertThat(far.storage().status().failures()).isZero();
            nodes.close();
        }
    }

    @Test
    void losingOneOfTwoServersLosesNoCount() throws IOException {
        server = Server.start(2);
        clients.addTo(nodes, server.hosts(), HASH_DISTRIBUTION_AWARE, Map.of());
        List<String> callers =
                IntStream.range(0, 20).mapToObj(i -> "caller-" + i).toList();
        callers.forEach(caller -> fifty(0, caller).cost(20).acquireAndAwait());

        server.stopOne();

        await().ignoreExceptions()
                .atMost(Duration.ofMinutes(1))
                .until(() -> callers.stream()
                        .allMatch(caller -> fifty(0, caller).peekAndAwait().used() == 20));
    }

    @Test
    void eachNameHasCachesOfItsOwnAndARemovedOneIsMadeAgain() throws IOException {
        server = Server.start(1);
        Stream.of("live", "staging")
                .forEach(name -> clients.addTo(nodes, server.hosts(), BASIC, Map.of("remote.name", name)));
        fifty(0, "ann").cost(20).acquireAndAwait();
        assertThat(fifty(1, "ann").peekAndAwait().used()).isZero();

        clients.to(server.hosts(), BASIC).administration().removeCache("rate-limit.live.per-key");

        await().ignoreExceptions()
                .atMost(Duration.ofMinutes(1))
                .until(() -> fifty(0, "ann").peekAndAwait().used() == 0);
    }

    @Test
    void aNodeThatKeepsLosingOneCallersBucketStaysExactForTheOthers() throws Exception {
        server = Server.start(1);
        Map<String, String> properties = Map.of(
                "store.timeout", "2s",
                "policies.wide.per-key", "9000000/365d",
                "policies.fifty.on-store-failure", "reject");
        AtomicBoolean racing = new AtomicBoolean(true);
        try (Cable cable = new Cable(server.hosts(), 40)) {
            clients.addTo(nodes, server.hosts(), BASIC, properties);
            Engine far = clients.addTo(nodes, cable.host(), BASIC, properties);
            RateLimiter.Call winner = nodes.at(0).policy("wide").key("busy");
            CompletableFuture<Void> race = CompletableFuture.runAsync(() -> {
                for (int i = 0; i < 1_000_000 && racing.get(); i++) {
                    winner.acquireAndAwait();
                }
            });
            await().atMost(Duration.ofMinutes(1)).until(() -> {
                nodes.at(1).policy("wide").key("busy").acquireAndAwait();
                return far.storage().status().failures() > 0;
            });

            fifty(1, "ann").cost(50).acquireAndAwait();
            assertThat(fifty(0, "ann").peekAndAwait().available()).isZero();
            racing.set(false);
            race.join();
            nodes.close();
        } finally {
            racing.set(false);
        }
    }
}
