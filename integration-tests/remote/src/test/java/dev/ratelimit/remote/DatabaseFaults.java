package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.harness.ServerProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What goes wrong with any database server. */
abstract class DatabaseFaults {
    static final Duration PATIENCE = Duration.ofMinutes(1);
    static final Map<String, String> USUAL_TIMEOUT = Map.of("store.timeout", "");

    final Nodes nodes = new Nodes();
    final DatabaseClients clients = new DatabaseClients();
    private final List<ServerProcess> servers = new ArrayList<>();

    /** Starts a server, and two nodes with these properties. */
    abstract ServerProcess start(Map<String, String> properties) throws IOException;

    <S extends ServerProcess> S closing(S server) {
        servers.add(server);
        return server;
    }

    @AfterEach
    void stop() throws IOException {
        nodes.close();
        clients.close();
        for (ServerProcess server : servers) {
            server.close();
        }
    }

    RateLimiter.Call billed(int node) {
        return nodes.at(node).policy("billed").key("ann");
    }

    void awaitFailing(boolean failing) {
        await().atMost(PATIENCE)
                .until(() -> nodes.all().stream()
                        .allMatch(node -> node.storage().status().failing() == failing));
    }

    void awaitBilled(long calls) {
        await().atMost(PATIENCE)
                .ignoreException(StoreUnavailableException.class)
                .untilAsserted(() -> assertThat(billed(0).peekAndAwait().used()).isEqualTo(calls));
    }

    /** Three calls on the store, four while it fails, and all counted afterwards. */
    void assertOutageIsCounted(Callable<?> fail, Callable<?> recover) throws Exception {
        billed(0).cost(3).acquireAndAwait();
        fail.call();
        awaitFailing(true);
        IntStream.range(0, 4).forEach(turn -> billed(turn).acquireAndAwait());
        assertThatThrownBy(() -> billed(0).peekAndAwait()).isInstanceOf(StoreUnavailableException.class);
        recover.call();
        awaitBilled(7);
    }

    /** Waits for two more attempts, which must add no line. */
    static void assertNamesCauseOnce(Runnable addNode, String cause, String secret) throws InterruptedException {
        try (Warnings warnings = new Warnings("")) {
            addNode.run();
            Thread.sleep(3500);
            assertThat(warnings.all()).filteredOn(line -> line.contains(cause)).hasSize(1);
            assertThat(warnings.all()).noneMatch(line -> line.contains(secret));
        }
    }

    @Test
    void aServerThatIsKilledAndRestartedLosesNoCall() throws Exception {
        ServerProcess server = start(USUAL_TIMEOUT);

        assertOutageIsCounted(Executors.callable(server::kill), () -> {
            server.start();
            return server;
        });
    }

    @Test
    void aShortFreezeAdmitsNoExtraCallOnAQuotaAndHoldsUpNoFastLimit() throws Exception {
        ServerProcess server = start(USUAL_TIMEOUT);
        nodes.at(0).policy("monthly").key("ann").cost(7).acquireAndAwait();

        server.signal("STOP");
        CompletableFuture<?> extra = CompletableFuture.supplyAsync(
                nodes.at(1).policy("monthly").key("ann")::acquireAndAwait, task -> new Thread(task).start());
        nodes.at(1).policy("hot").acquireAndAwait();
        assertThat(extra).isNotDone();
        server.signal("CONT");

        assertThat(extra)
                .failsWithin(PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void aLongFreezeIsAnOutageAndItsCallsCountOnce() throws Exception {
        ServerProcess server = start(USUAL_TIMEOUT);
        billed(0).acquireAndAwait();

        server.signal("STOP");
        IntStream.range(0, 4).forEach(turn -> billed(turn).acquireAndAwait());
        server.signal("CONT");

        awaitFailing(false);
        awaitBilled(5);
    }

    @Test
    void quotasAndLockoutsOutliveAFloodThatTheNodesEvict() throws IOException {
        start(Map.of("store.max-keys", "300"));
        List<String> users = IntStream.range(0, 40).mapToObj(i -> "user-" + i).toList();
        for (String user : users) {
            nodes.at(0).policy("monthly").key(user).cost(3).acquireAndAwait();
            nodes.at(0).policy("login").key(user).pauseAndAwait(Duration.ofHours(1));
        }

        IntStream.range(0, 2000)
                .forEach(i -> nodes.at(i).policy("metered").key("flood-" + i).acquireAndAwait());

        await().atMost(PATIENCE)
                .until(() -> nodes.all().stream()
                        .allMatch(node -> node.storage().status().keys() <= 300));
        assertThat(nodes.all()).anyMatch(node -> node.storage().status().evictions() > 0);
        for (String user : users) {
            assertThat(Stream.of("monthly", "login")
                            .map(policy -> nodes.at(1)
                                    .policy(policy)
                                    .key(user)
                                    .peekAndAwait()
                                    .available()))
                    .containsExactly(4L, 0L);
        }
    }
}
