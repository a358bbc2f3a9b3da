package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One cluster with mutual TLS, small heaps and the default timeout goes through each fault. {@code -Dfaults.full} makes them longer. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FaultsIT {

    private static final boolean FULL = Rig.FULL;
    private static final int MAX_KEYS = 1000;

    private static Identity ours;
    private static Identity revoked;
    private static Rig rig;
    private static Faults faults;

    @BeforeAll
    static void start() throws Exception {
        ours = Identity.create("ours");
        revoked = Identity.create("revoked");
        NodeSpec spec = ours.trusting(ours, revoked)
                .withProperty(
                        "quarkus.tls.limiter.certificate-revocation-list",
                        revoked.revoke().toString())
                .withProperty("quarkus.tls.limiter.cipher-suites", "TLS_AES_128_GCM_SHA256")
                .withProperty("quarkus.tls.limiter.reload-period", "2s")
                .withProperty("quarkus.rate-limit.store.max-keys", String.valueOf(MAX_KEYS));
        rig = new Rig("faults", Rig.APPLICATION, Collections.nCopies(3, spec), FULL ? 48 : 12);
        faults = new Faults(rig, spec);
    }

    @AfterAll
    static void stop() {
        rig.close();
    }

    @Test
    void aColdStartUnderFullLoadKeepsTheBound() {
        Calls calls = rig.coldStart;
        Bound.Window tightest = Rig.BUSY.tightestWindow(calls);
        System.out.println("cold start: " + (calls.admitted() + calls.refused()) + " answers, tightest " + tightest);

        assertThat(calls.all()).allMatch(call -> call.status() < 500);
        assertThat(calls.refused()).isPositive();
        assertThat(Pauses.allowFor(rig.pausedAtStart, Rig.BUSY).tightestWindow(calls))
                .matches(Bound.Window::withinBound);
    }

    @Test
    void onlyTheConfiguredProtocolsAndCipherSuitesAreSpoken() throws Exception {
        String member = rig.cluster.member(0);

        assertThat(ours.connect(member, "")).contains("TLSv1.3", "TLS_AES_128_GCM_SHA256");
        assertThat(ours.connect(member, "-ciphersuites TLS_AES_256_GCM_SHA384")).contains("handshake failure");
        assertThat(ours.connect(member, "-tls1_2")).contains("protocol version");
    }

    @Test
    void aNodeWithARevokedCertificateSaysWhyItIsAloneAndKeepsToItsShare() throws Exception {
        Node alone = rig.cluster.startOutsider(
                revoked.trusting(ours).withProperty("quarkus.rate-limit.cluster.expected-nodes", "3"));
        String refusal = "node at " + rig.cluster.member(0) + " refuses this node's certificate or TLS settings: ";
        await().atMost(Duration.ofMinutes(1))
                .until(() ->
                        alone.log().contains("Listening on: ") && alone.log().contains(refusal));

        Calls calls = rig.load.inTurn(6, turn -> new Request("drained", alone.uri("/drained"), Map.of("X-Key", "ann")));
        alone.kill();

        assertThat(calls.admitted()).isEqualTo(2);
        assertThat(rig.cluster.node(0).log())
                .containsPattern("This node refuses the certificate .* 127.0.0.1: .*revoked");
    }

    @Test
    void aFloodOfKeysNeitherGrowsTheHeapNorFreesADrainedCaller() throws Exception {
        long[] heap = new long[10];
        Rig.Run run = rig.during("flood of keys", Rig.ALL, () -> {
            try (Load oneConnection = new Load()) {
                for (int round = 0; round < heap.length; round++) {
                    sendNewKeys(oneConnection);
                    heap[round] = rig.ask(0, "heap");
                }
            }
        });
        System.out.println("heap after each thousand keys: " + Arrays.toString(heap));
        // The serial collector leaves some garbage in place in three of four full collections.
        assertThat(Arrays.stream(heap, 6, 10).min().orElseThrow())
                .isLessThan(Arrays.stream(heap, 1, 5).min().orElseThrow() + (1 << 20));
        assertThat(Rig.ALL).allMatch(node -> rig.ask(node, "keys") <= MAX_KEYS);
        assertThat(run.of("drained").admitted()).isZero();
        run.assertWithin(Rig.BUSY, "busy");
    }

    /**
     * Sends {@code max-keys} keys, of which every twentieth is long. An HTTP connection keeps a buffer for the longest header
     * that it has carried, and a slow run opens more connections. So the long keys have one of their own.
     */
    private static void sendNewKeys(Load forLongKeys) {
        String padding = "k".repeat(64 * 1024);
        for (int batch = 0; batch < MAX_KEYS / 20; batch++) {
            assertThat(forLongKeys
                            .once(rig.request(0, "drained", UUID.randomUUID() + padding))
                            .admitted())
                    .isTrue();
            Calls calls = rig.load.atOnce(
                    19,
                    turn -> rig.request(turn + 1, "drained", UUID.randomUUID().toString()));
            assertThat(calls.admitted()).isEqualTo(19);
        }
    }

    @Test
    @Order(1)
    void theOthersAnswerEveryCallUntilAFrozenNodeComesBack() throws Exception {
        faults.freeze(1, Duration.ofSeconds(FULL ? 20 : 7));
    }

    @Test
    @Order(2)
    void aSplitHeals() throws Exception {
        faults.split(2, Duration.ofSeconds(FULL ? 30 : 7));
    }

    @Test
    @Order(3)
    void killingANodeChangesNothing() throws Exception {
        int coordinator = Rig.ALL.stream()
                .filter(node -> rig.ask(node, "coordinator") == 1)
                .findFirst()
                .orElseThrow();
        faults.killAndRejoin(coordinator);
        if (FULL) {
            faults.killAndRejoin(coordinator);
        }
    }

    @Test
    void aNodeWithNoCertificateOrAForeignOneCannotJoinReadOrReset() throws Exception {
        rig.awaitWhole();
        String key = rig.drainedKey();
        for (NodeSpec spec :
                List.of(NodeSpec.standard(), Identity.create("foreign").trusting(ours))) {
            Node intruder =
                    rig.cluster.startOutsider(spec.withProperty("quarkus.rate-limit.cluster.expected-nodes", "1"));
            Function<String, String> ask = what -> rig.load
                    .once(new Request(what, intruder.uri("/control/" + what), Map.of("X-Key", key)))
                    .body();
            await().atMost(Duration.ofMinutes(1)).until(() -> intruder.log().contains("Listening on: "));
            assertThat(Stream.of("used/drained", "reset", "nodes").map(ask)).containsExactly("0", "0", "1");
            intruder.kill();
            assertThat(Rig.ALL)
                    .allMatch(node -> rig.ask(node, "nodes") == 3 && rig.ask(node, "used/drained", key) == 6);
        }
    }

    /**
     * Last, because it leaves the nodes with another limit. A restarted node has only the renewed certificate, so it can join
     * only nodes that have reloaded theirs.
     */
    @Test
    @Order(Integer.MAX_VALUE)
    void aRollingRestartKeepsEveryBucketAndAnswersTheWaiters() throws Exception {
        rig.awaitWhole();
        CompletableFuture<Calls> waiter =
                CompletableFuture.supplyAsync(() -> rig.load.inTurn(2, turn -> rig.request(0, "queued", "anyone")));
        await().until(() -> rig.ask(0, "used/queued") == 2);
        ours.renew();
        faults.rollingRestart();
        assertThat(waiter.join().all()).extracting(call -> call.status()).containsExactly(200, 503);
    }
}
