package dev.ratelimit.demo;

import dev.ratelimit.harness.Calls;
import java.io.IOException;
import java.time.Duration;

/** An operator asks one node who is flooding, and blocks that caller on another. */
final class Incident {

    private Incident() {}

    /** Takes a scene that has just been played, and plays it again after the block. */
    static Result blockFlooder(Stage stage, Stage.Run flood, Duration length) throws IOException, InterruptedException {
        String policy = flood.scene().policy();
        String busiest =
                stage.admin().top(stage.nodes().get(0), policy).getJsonObject(0).getString("id");
        stage.admin().block(stage.nodes().get(1), policy, busiest);

        Result result = stage.play(flood, length);
        Calls attacker = result.calls().of(flood.scene().attacker().name());
        if (attacker.admitted() > 0 || result.calls().refused() > attacker.refused()) {
            throw new IllegalStateException("The block must refuse all of the attacker's calls, and no others");
        }
        return result;
    }
}
