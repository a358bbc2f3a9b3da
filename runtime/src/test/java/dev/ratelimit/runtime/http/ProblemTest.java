package dev.ratelimit.runtime.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProblemTest {
    private final OneNode node = new OneNode();

    @ParameterizedTest
    @CsvSource({"1/1500ms, 1, 2, Try again later", "1/s, 2, 0, can ever admit", "blocked, 1, 0, blocked"})
    void aRefusalSaysWhyAndWhenToRetryInWholeSeconds(String limit, long cost, long retryAfter, String detail) {
        Rules rules = Rules.of("api", limit, "unlimited", "status=420");
        node.passes(rules, 0);
        Problem problem = Problem.of((Refusal) node.now(rules.request(0, cost)));
        assertThat(problem.retryAfterSeconds()).isEqualTo(retryAfter);
        assertThat(new String(problem.json(), StandardCharsets.UTF_8))
                .contains("\"status\":420", "\"policy\":\"api\"", "\"kind\":\"" + problem.kind() + "\"", detail);
    }

    @ParameterizedTest
    @CsvSource({"1/1500ms, 1, 1500", "1/s, 2, -1", "1/30d, 1, 2147483647"})
    void aPushbackIsInMillisecondsAndFitsIn32Bits(String limit, long cost, String pushback) {
        Rules rules = Rules.of(limit, "unlimited");
        node.passes(rules, 0);

        assertThat(Problem.of((Refusal) node.now(rules.request(0, cost))).grpcPushback())
                .isEqualTo(pushback);
    }
}
