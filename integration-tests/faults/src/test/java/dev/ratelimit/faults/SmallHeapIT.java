package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** A flood of callers meets nodes with 96 MB of heap and default settings. */
class SmallHeapIT {
    /** With no bound on the keys, the heap is full after about 300,000. */
    private static final int CALLERS = Rig.FULL ? 2_000_000 : 400_000;

    private static final int CALLERS_PER_REQUEST = 20_000;
    private static final NodeSpec SMALL = NodeSpec.standard().withFlag("-Xmx96m");

    @Test
    void oneNode() throws Exception {
        flood("small-node", List.of(SMALL.alone()));
    }

    @Test
    @EnabledIfSystemProperty(named = "faults.full", matches = "true")
    void threeNodes() throws Exception {
        flood("small-cluster", Collections.nCopies(3, SMALL));
    }

    @Test
    void quotasAndLockoutsOutliveAFloodOfAddresses() throws Exception {
        int users = 500;
        int lockedOut = 50;
        try (Rig rig = new Rig("small-quotas", List.of(CountsClient.withPolicies(SMALL.alone(), 5)))) {
            Node node = rig.cluster.node(0);
            CountsClient client = new CountsClient();
            assertThat(IntStream.range(0, 3 * users).map(turn -> client.call(node, turn % users)))
                    .containsOnly(200);
            client.lockOut(node, lockedOut);
            assertThat(client.lockedOut(node, lockedOut)).contains((long) lockedOut);

            client.flood(List.of(node), 300_000);

            assertThat(client.used(node, users).orElseThrow()).containsOnly(3L);
            assertThat(client.lockedOut(node, lockedOut)).contains((long) lockedOut);
            assertThat(IntStream.range(0, users))
                    .allSatisfy(user -> assertThat(IntStream.range(0, 3).map(turn -> client.call(node, user)))
                            .containsExactly(200, 200, 429));
        }
    }

    private static void flood(String name, List<NodeSpec> specs) throws Exception {
        try (Rig rig = new Rig(name, specs)) {
            String drained = rig.drainedKey();
            for (int turn = 0; turn < CALLERS / CALLERS_PER_REQUEST; turn++) {
                assertThat(rig.ask(turn, "flood/" + CALLERS_PER_REQUEST)).isEqualTo(CALLERS_PER_REQUEST);
                assertThat(rig.load.once(rig.request(turn, "drained", drained)).status())
                        .isEqualTo(429);
            }

            System.out.println(name + ": " + rig.ask(0, "keys") + " keys in " + (rig.ask(0, "heap") >> 20) + " MB");
            assertThat(rig.cluster.nodes()).noneMatch(node -> node.log().contains("OutOfMemoryError"));
        }
    }
}
