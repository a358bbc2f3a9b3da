package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.NodeSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** With {@code -Dupgrade}, rolls a cluster under load from the last release to the current code, and back. */
@EnabledIfSystemProperty(named = "upgrade", matches = "true")
class UpgradeIT {

    /** Keys are random. The chance that a node is the primary owner of none of these is below one in a million. */
    private static final int FIRST_CALLERS = 40;

    private static final int CALLERS_PER_STEP = 12;
    private static final long BURST = 6;

    /** The release's application lacks the policy that the current one has local shares for. */
    private static final NodeSpec SPEC = NodeSpec.standard()
            .withProperty("quarkus.rate-limit.policies.shared.per-key", Rig.BUSY.toString())
            .withProperty("quarkus.rate-limit.policies.shared.key", "header:X-Key")
            .withProperty("quarkus.rate-limit.policies.shared.paths", "/control/wall-clock")
            .withProperty("quarkus.rate-limit.policies.login.per-key", "3/d")
            .withProperty("quarkus.rate-limit.policies.login.key", "header:X-Key")
            .withProperty("quarkus.rate-limit.policies.login.paths", "/login/*")
            .withProperty("quarkus.rate-limit.policies.login.count", "failures")
            .withProperty("quarkus.rate-limit.policies.login.failure-statuses", "404");

    @Test
    void noCallFailsAndDrainedCallersStayDrained() throws Exception {
        Path release = Release.build();
        try (Rig rig = new Rig("upgrade", release, Collections.nCopies(3, SPEC), 0)) {
            Faults faults = new Faults(rig, SPEC);
            rig.awaitWhole();
            List<String> drained = new ArrayList<>(drain(rig, FIRST_CALLERS));
            for (Path application : List.of(Rig.APPLICATION, release)) {
                if (application.equals(release)) {
                    rig.awaitShares();
                }
                for (int node : Rig.ALL) {
                    String step = "node " + (node + 1) + (application.equals(release) ? " rolled back" : " upgraded");
                    faults.replace(step, node, application, List.copyOf(drained));
                    // Every mix of versions writes buckets that the later mixes must read.
                    drained.addAll(drain(rig, CALLERS_PER_STEP));
                    assertEveryNodeReads(rig, drained, step);
                    assertFailuresAreCounted(rig, step);
                    if (application.equals(Rig.APPLICATION)) {
                        if (node == 0) {
                            assertANewKindFallsBack(rig);
                        }
                        assertThat(rig.ask(node, "change/changed/" + (10 + node)))
                                .as("warnings of nodes that will not follow, with %s", step)
                                .isEqualTo(node == 2 ? 0 : 1);
                    }
                }
            }
        }
    }

    /** Current nodes add their undecided tokens to these writes and states. */
    private static void assertFailuresAreCounted(Rig rig, String step) {
        for (int caller = 0; caller < 4; caller++) {
            String key = step + caller;
            assertThat(rig.load
                            .inTurn(4, turn -> rig.request(turn, "login/none", key))
                            .all())
                    .map(Call::status)
                    .as(step)
                    .containsExactly(404, 404, 404, 429);
        }
    }

    /** The first node's share of the quota is one call. */
    private static void assertANewKindFallsBack(Rig rig) {
        assertThat(List.of(0, 0)).map(node -> rig.ask(node, "hold/monthly")).containsExactly(1L, -1L);
        assertThat(rig.cluster.node(0).log()).contains("Until every node is upgraded");
    }

    private static List<String> drain(Rig rig, int callers) {
        return Stream.generate(rig::drainedKey).limit(callers).toList();
    }

    /** A refusal alone could come from a node's memory of an earlier one, so this reads the stored buckets. */
    private static void assertEveryNodeReads(Rig rig, List<String> drained, String step) {
        for (int node : Rig.ALL) {
            assertThat(drained)
                    .as("tokens used, as node %d reads them with %s", node + 1, step)
                    .map(key -> rig.ask(node, "used/drained", key))
                    .containsOnly(BURST);
        }
    }
}
