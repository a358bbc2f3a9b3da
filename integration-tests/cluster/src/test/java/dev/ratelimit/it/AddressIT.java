package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Call;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The test stands in for a trusted proxy. The addresses are only header text. */
@ExtendWith(SharedNodes.class)
class AddressIT {

    @Test
    void entriesThatTheClientWroteAreIgnoredWhateverQuarkusBelieves(Nodes nodes) {
        assertOneCaller(nodes, 12, turn -> "198.51.100." + turn + ", 203.0.113.7");

        nodes.at(1)
                .header("X-Forwarded-For", "203.0.113.7, 203.0.113.8")
                .get("/address")
                .then()
                .statusCode(200);
    }

    @Test
    void thePortIsNotPartOfTheCaller(Nodes nodes) {
        assertOneCaller(nodes, 12, turn -> "203.0.113.9:" + (50001 + turn));
    }

    @Test
    void anIpv6PrefixIsOneCaller(Nodes nodes) {
        assertOneCaller(nodes, 100, turn -> "2001:db8:0:1:" + Integer.toHexString(turn * 600) + "::1");

        nodes.at(0)
                .header("X-Forwarded-For", "2001:db8:0:2::1")
                .get("/address")
                .then()
                .statusCode(200);
    }

    private static void assertOneCaller(Nodes nodes, int count, IntFunction<String> forwardedFor) {
        List<Call> calls = nodes.load()
                .inTurn(count, turn -> nodes.forwarded(turn, forwardedFor.apply(turn), "/address"))
                .all();

        assertThat(calls.subList(0, 3)).allMatch(Call::admitted);
        assertThat(calls.subList(3, count)).allMatch(Call::refused);
    }
}
