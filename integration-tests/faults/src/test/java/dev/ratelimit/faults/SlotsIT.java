package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.NodeSpec;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A concurrency limit on three JVMs, one of which is killed. */
class SlotsIT {
    @Test
    void theSlotOfAKilledNodeComesBackAndALiveOneIsKept() throws Exception {
        try (Rig rig =
                new Rig("slots", Collections.nCopies(3, NodeSpec.standard().withPatientStore()))) {
            rig.awaitWhole();
            assertThat(Rig.ALL).map(node -> rig.ask(node, "hold/slots")).containsExactly(1L, 1L, -1L);

            rig.cluster.node(0).kill();

            await().atMost(Duration.ofMinutes(1)).until(() -> rig.ask(2, "used/slots") == 1);
            await().during(Duration.ofSeconds(3)).until(() -> rig.ask(2, "used/slots") == 1);
            assertThat(List.of(2, 1)).map(node -> rig.ask(node, "hold/slots")).containsExactly(1L, -1L);
        }
    }
}
