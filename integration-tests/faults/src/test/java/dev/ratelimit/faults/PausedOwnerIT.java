package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A login limit on three JVMs, each of which pauses for a second, as for garbage collection. */
class PausedOwnerIT {
    /** Each pause has names of its own, because a node remembers a refusal. The paused node owns about a third of them. */
    private static final int NAMES_PER_PAUSE = 50;

    @Test
    void noFurtherGuessIsChecked() throws Exception {
        try (Rig rig = new Rig("paused-owner", Collections.nCopies(3, CountsClient.withLogin(NodeSpec.standard())))) {
            rig.awaitWhole();
            int names = NAMES_PER_PAUSE * Rig.ALL.size();
            Calls first = rig.load.inTurn(
                    names * CountsClient.GUESSES, turn -> guess(rig, turn, turn / CountsClient.GUESSES));
            assertThat(first.all()).map(Call::status).containsOnly(401);

            // Nodes remember a nearly empty bucket for a minute. A jump of their monotonic clocks would split the
            // cluster.
            Thread.sleep(62_000);

            List<Call> further = new ArrayList<>();
            for (int paused : Rig.ALL) {
                further.addAll(guessDuringPause(rig, paused).all());
                rig.awaitWhole();
            }
            assertThat(further.stream().filter(call -> call.status() == 401).count())
                    .as("further guesses that were checked, of %d", names)
                    .isZero();
            assertThat(further).map(Call::status).containsOnly(429);
        }
    }

    private static Calls guessDuringPause(Rig rig, int paused) throws Exception {
        List<Integer> others = Rig.allBut(paused);
        rig.cluster.node(paused).signal("STOP");
        CompletableFuture<Calls> guesses = CompletableFuture.supplyAsync(() -> rig.load.atOnce(
                NAMES_PER_PAUSE, turn -> guess(rig, others.get(turn % 2), paused * NAMES_PER_PAUSE + turn)));
        Thread.sleep(1000);
        rig.cluster.node(paused).signal("CONT");
        return guesses.join();
    }

    private static Request guess(Rig rig, int node, int name) {
        return rig.request(node, "counts/login", "name-" + name);
    }
}
