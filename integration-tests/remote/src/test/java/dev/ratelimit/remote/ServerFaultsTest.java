package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.infinispan.client.hotrod.configuration.ClientIntelligence.BASIC;
import static org.infinispan.client.hotrod.configuration.ClientIntelligence.HASH_DISTRIBUTION_AWARE;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.Given;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Denial;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Pass;
import dev.ratelimit.runtime.gate.Verdict;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.store.infinispan.Server;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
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

    private static CompletableFuture<Verdict> enter(Engine node, String policy) {
        Guard guard = node.guards().named(policy);
        return node.gate()
                .enter(
                        List.of(new Demand(guard, Given.of(guard.keyFromCode(), null), 1, Limit.FOREVER)),
                        Visit.NOWHERE);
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
            await().until(() -> enter(node, "fifty").join() instanceof Pass);

            cable.pinched = true;
            CompletableFuture<Verdict> stuck = enter(node, "fifty");
            assertThat(stuck)
                    .as("long before the client's own timeout")
                    .succeedsWithin(Duration.ofSeconds(10))
                    .matches(verdict -> ((Denial) verdict).status() == 503);
            assertThat(enter(node, "fifty")).as("later calls do not wait").isDone();

            cable.pinched = false;
            await().until(() -> enter(node, "fifty").join() instanceof Pass);
            nodes.close();
        }
    }

    @Test
    void aDistantNodeGetsItsWritesInBetweenThoseOfANearOne() throws IOException {
        server = Server.start(1);
        try (Cable cable = new Cable(server.hosts(), 2)) {
            Engine near = clients.addTo(nodes, server.hosts(), BASIC, Map.of());
            Engine far = clients.addTo(nodes, cable.host(), BASIC, Map.of("store.timeout", "5s"));
            await().until(() -> near.storage().nodes() == 2);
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
            assertThat(far.storage().failures()).isZero();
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
}
