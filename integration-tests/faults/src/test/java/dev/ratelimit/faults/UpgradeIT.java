package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.runtime.store.cluster.cache.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** With {@code -Dupgrade}, checks that the current code keeps what the last release has stored: in a running cluster, a folder or a server. */
@EnabledIfSystemProperty(named = "upgrade", matches = "true")
class UpgradeIT {

    /** Keys are random. The chance that a node is the primary owner of none of these is below one in a million. */
    private static final int FIRST_CALLERS = 40;

    private static final int CALLERS_PER_STEP = 8;

    /** A token of the login returns in 20 s. After that, only the lockout refuses. */
    private static final NodeSpec SPEC = NodeSpec.standard()
            .withProperty("quarkus.infinispan-client.use-auth", "false")
            .withProperty("quarkus.rate-limit.policies.login.per-key", "3/m")
            .withProperty("quarkus.rate-limit.policies.login.lockout", "1d")
            .withProperty("quarkus.rate-limit.policies.login.key", "header:X-Key")
            .withProperty("quarkus.rate-limit.policies.login.paths", "/login/*")
            .withProperty("quarkus.rate-limit.policies.login.count", "failures")
            .withProperty("quarkus.rate-limit.policies.login.failure-statuses", "404");

    /** Each of them has used up a rate, has used two calls of a quota, and is locked out of the login. */
    private final List<String> callers = new ArrayList<>();

    private long changedBurst = 10;

    /** Nodes use shares only while all have them for the same policies, and the releases differ in their default. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aClusterRollsUnderLoadAndBack(boolean sameShares) throws Exception {
        NodeSpec spec = sameShares ? SPEC.withProperty("quarkus.rate-limit.cluster.local-shares", "false") : SPEC;
        Path release = Release.build();
        try (Rig rig = new Rig("upgrade-" + sameShares, release, Collections.nCopies(3, spec), 0)) {
            Faults faults = new Faults(rig, spec);
            rig.awaitWhole();
            store(rig, FIRST_CALLERS);
            for (Path application : List.of(Rig.APPLICATION, release)) {
                for (int node : Rig.ALL) {
                    String step = "node " + (node + 1) + (application.equals(release) ? " rolled back" : " upgraded");
                    if (sameShares || node == 0) {
                        rig.awaitShares();
                    }
                    faults.replace(step, node, application, List.copyOf(callers));
                    assertKept(rig, step);
                    // Every mix of releases writes what the later mixes must read.
                    store(rig, CALLERS_PER_STEP);
                }
            }
            assertKept(rig, "all rolled back");
        }
    }

    @Test
    void foldersOpenWhole(@TempDir Path folders) throws Exception {
        List<NodeSpec> specs = Rig.ALL.stream()
                .map(node -> SPEC.withProperty(
                        "quarkus.rate-limit.store.directory",
                        folders.resolve("node-" + node).toString()))
                .toList();
        try (Rig rig = new Rig("upgrade-folders", Release.build(), specs, 0)) {
            rig.awaitWhole();
            store(rig, FIRST_CALLERS);
            stopAll(rig);
        }
        assertKeptAfterStarting(specs);
    }

    @Test
    void aServerServesBothReleasesAndOpensWhole() throws Exception {
        try (Server server = Server.start(1)) {
            NodeSpec spec = SPEC.withServer(server.hosts()).withPatientStore();
            try (Rig rig = new Rig("upgrade-server", Release.build(), Collections.nCopies(3, spec), 0)) {
                rig.awaitWhole();
                store(rig, FIRST_CALLERS);
                rig.cluster.node(0).stop();
                rig.cluster.restart(0, Rig.APPLICATION, spec);
                rig.awaitWhole();
                assertKept(rig, "one node upgraded");
                store(rig, CALLERS_PER_STEP);
                stopAll(rig);
            }
            assertKeptAfterStarting(Collections.nCopies(3, spec));
        }
    }

    private static void stopAll(Rig rig) throws Exception {
        for (int node : Rig.ALL) {
            rig.cluster.node(node).stop();
        }
    }

    private void assertKeptAfterStarting(List<NodeSpec> specs) throws Exception {
        try (Rig rig = new Rig("upgraded", specs)) {
            rig.awaitWhole();
            await().atMost(Duration.ofSeconds(30)).until(() -> rig.ask(0, "used/login", callers.get(0)) < 3);
            assertKept(rig, "a start of the current code");
        }
    }

    /** Adds callers, and has every node make a live change. */
    private void store(Rig rig, int more) {
        for (int caller = 0; caller < more; caller++) {
            String key = rig.drainedKey();
            assertThat(List.of(caller, caller + 1))
                    .map(node -> rig.ask(node, "hold/monthly", key))
                    .containsOnly(1L);
            assertThat(rig.load
                            .inTurn(4, turn -> rig.request(turn, "login/none", key))
                            .all())
                    .map(Call::status)
                    .containsExactly(404, 404, 404, 429);
            callers.add(key);
        }
        for (int node : Rig.ALL) {
            assertThat(rig.ask(node, "change/changed/" + ++changedBurst))
                    .as("nodes that do not answer node %d", node + 1)
                    .isZero();
            await().until(() -> Rig.ALL.stream().allMatch(each -> rig.ask(each, "burst/changed") == changedBurst));
        }
    }

    /** A refusal alone could come from a node's memory of an earlier one, so this reads the stored buckets too. */
    private void assertKept(Rig rig, String step) {
        for (int node : Rig.ALL) {
            assertThat(callers)
                    .as("a rate, a quota and a login on node %d, with %s", node + 1, step)
                    .map(key -> List.of(rig.ask(node, "used/drained", key), rig.ask(node, "used/monthly", key), (long)
                            rig.load.once(rig.request(node, "login/none", key)).status()))
                    .containsOnly(List.of((long) Rig.DRAINED_BURST, 2L, 429L));
            assertThat(rig.ask(node, "burst/changed"))
                    .as("the live change on node %d, with %s", node + 1, step)
                    .isEqualTo(changedBurst);
        }
    }
}
