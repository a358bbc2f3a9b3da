package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.NodeSpec;
import java.time.Duration;
import java.util.Collections;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Random faults, one after another, for {@code -Dsoak.minutes}. {@code -Dsoak.seed} repeats a run's choices. */
@EnabledIfSystemProperty(named = "soak.minutes", matches = "[0-9]+")
class SoakIT {

    @Test
    void everyFaultKeepsItsPromise() throws Exception {
        long seed = Long.getLong("soak.seed", System.nanoTime());
        System.out.println("soak.seed=" + seed);
        Random random = new Random(seed);
        try (Rig rig = new Rig("soak", Collections.nCopies(3, NodeSpec.standard()))) {
            Faults faults = new Faults(rig, NodeSpec.standard());
            long end = System.nanoTime() + TimeUnit.MINUTES.toNanos(Long.getLong("soak.minutes"));
            while (System.nanoTime() < end) {
                int node = random.nextInt(3);
                switch (random.nextInt(3)) {
                    case 0 -> faults.killAndRejoin(node);
                    case 1 -> faults.freeze(node, Duration.ofSeconds(7 + random.nextInt(14)));
                    default -> faults.split(node, Duration.ofSeconds(7 + random.nextInt(24)));
                }
            }
            assertThat(rig.serve(Rig.ALL)).isTrue();
        }
    }
}
