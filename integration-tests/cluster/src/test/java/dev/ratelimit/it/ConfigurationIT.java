package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Calls;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One node has {@code 10/h} for the policy {@code changed}, and the others {@code 100/h}. */
@ExtendWith(SharedNodes.class)
class ConfigurationIT {

    private final String user = Nodes.newUser();

    @Test
    void tokensUsedUnderAHigherLimitCountAgainstALowerOne(Nodes nodes) {
        assertThat(nodes.load()
                        .inTurn(10, turn -> nodes.request(0, user, "/changed"))
                        .admitted())
                .isEqualTo(10);

        nodes.at(Nodes.WITH_LOWER_LIMIT, user).get("/changed").then().statusCode(429);
    }

    @Test
    void aHigherLimitAppliesAtOnceLessWhatWasUsed(Nodes nodes) {
        Calls lower = nodes.load().inTurn(12, turn -> nodes.request(Nodes.WITH_LOWER_LIMIT, user, "/changed"));
        Calls higher = nodes.load().atOnce(100, turn -> nodes.request(turn % 2, user, "/changed"));

        assertThat(List.of(lower.admitted(), lower.refused())).containsExactly(10, 2);
        assertThat(List.of(higher.admitted(), higher.refused())).containsExactly(90, 10);
    }

    @Test
    void aDashedPolicyCanComeFromAnEnvironmentVariableAlone(Nodes nodes) {
        nodes.at(0, user).get("/from-the-environment").then().statusCode(200);
        nodes.at(1, user).get("/from-the-environment").then().statusCode(200);
        nodes.at(2, user).get("/from-the-environment").then().statusCode(429);
    }
}
