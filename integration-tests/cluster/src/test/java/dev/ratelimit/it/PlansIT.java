package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedNodes.class)
class PlansIT {

    @Test
    void anUpgradeAppliesAtOnceOnEveryNodeWithWhatWasUsed(Nodes nodes) {
        String user = Nodes.newUser();
        assertThat(nodes.load()
                        .inTurn(6, turn -> nodes.request(turn, user, "/planned"))
                        .admitted())
                .isEqualTo(2);

        assertThat(nodes.load()
                        .inTurn(3, turn -> nodes.request(turn, user, "/planned?plan=gold"))
                        .admitted())
                .isEqualTo(3);
        assertThat(nodes.load()
                        .atOnce(120, turn -> nodes.request(turn, user, "/planned?plan=gold"))
                        .admitted())
                .isEqualTo(95);
    }
}
