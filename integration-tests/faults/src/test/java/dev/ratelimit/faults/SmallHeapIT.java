package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.NodeSpec;
import java.util.Collections;
import java.util.List;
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
