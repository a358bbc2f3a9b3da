package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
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

/** One cluster with mutual TLS and small heaps goes through each fault. {@code -Dfaults.full} makes them longer. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FaultsIT {

    private static final boolean FULL = Boolean.getBoolean("faults.full");
    private static final int MAX_KEYS = 1000;

    private static Identity ours;
    private static Rig rig;
    private static Faults faults;

    @BeforeAll
    static void start() throws Exception {
        ours = Identity.create("ours");
        rig = new Rig("faults", Collections.nCopies(3, ours.trusting(ours)));
        faults = new Faults(rig, ours.trusting(ours));
    }

    @AfterAll
    static void stop() {
        rig.close();
    }

    @Test
    void aFloodOfKeysNeitherGrowsTheHeapNorFreesADrainedCaller() throws Exception {
        String padding = "k".repeat(64 * 1024);
        long[] heap = new long[10];
        Rig.Run run = rig.during("flood of keys", Rig.ALL, () -> {
            for (int round = 0; round < heap.length; round++) {
                for (int batch = 0; batch < MAX_KEYS / 20; batch++) {
                    Calls calls = rig.load.atOnce(
                            20, turn -> rig.request(turn, "drained", UUID.randomUUID() + (turn == 0 ? padding : "")));
                    assertThat(calls.admitted()).isEqualTo(20);
                }
                heap[round] = rig.ask(0, "heap");
            }
        });
        System.out.println("heap after each thousand keys: " + Arrays.toString(heap));
        // The serial collector leaves some garbage in place in three of four full collections.
        assertThat(Arrays.stream(heap, 6, 10).min().orElseThrow())
                .isLessThan(Arrays.stream(heap, 1, 5).min().orElseThrow() + (1 << 20));
        assertThat(Rig.ALL).allMatch(node -> rig.ask(node, "keys") <= MAX_KEYS);
        assertThat(run.of("drained").admitted()).isZero();
        assertThat(run.tightest()).matches(dev.ratelimit.harness.Bound.Window::withinBound);
    }

    @Test
    @Order(1)
    void aFrozenNodeHoldsNobodyUpAndComesBack() throws Exception {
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
            Node intruder = rig.cluster.startOutsider(spec);
            Function<String, String> ask = what -> rig.load
                    .once(new dev.ratelimit.harness.Request(
                            what, intruder.uri("/control/" + what), Map.of("X-Key", key)))
                    .body();
            await().atMost(Duration.ofMinutes(1)).until(() -> intruder.log().contains("Listening on: "));
            assertThat(Stream.of("used/drained", "reset", "nodes").map(ask)).containsExactly("0", "0", "1");
            intruder.kill();
            assertThat(Rig.ALL)
                    .allMatch(node -> rig.ask(node, "nodes") == 3 && rig.ask(node, "used/drained", key) == 6);
        }
    }

    /** Last, because it leaves the nodes with another limit. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aRollingRestartKeepsEveryBucketAndAnswersTheWaiters() throws Exception {
        rig.awaitWhole();
        CompletableFuture<Calls> waiter =
                CompletableFuture.supplyAsync(() -> rig.load.inTurn(2, turn -> rig.request(0, "queued", "anyone")));
        await().until(() -> rig.ask(0, "used/queued") == 2);
        faults.rollingRestart();
        assertThat(waiter.join().all()).extracting(call -> call.status()).containsExactly(200, 503);
    }
}
