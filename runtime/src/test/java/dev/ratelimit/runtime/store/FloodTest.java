package dev.ratelimit.runtime.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Claim;
import dev.ratelimit.runtime.limiter.FakeTime;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Outcome;
import dev.ratelimit.runtime.limiter.Rules;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The short ways that a flood takes must give the answers of the long one. */
class FloodTest {
    private final Simulation cluster = new Simulation(1, 2);
    private final Limiter node = cluster.nodes.get(0);

    private void drain(Rules rules) {
        assertThat(IntStream.range(0, 20).anyMatch(i -> cluster.call(0, rules.call(0)) instanceof Outcome.Refused))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({"2/s, unlimited", "2/s, 100/s", "2/s, 2/m", "'2/s, 2/h', 2/m"})
    void aRememberedRefusalIsTheOneThatAcquiringGives(String perKey, String global) {
        Rules rules = Rules.of(perKey, global);
        assertThat(node.rememberedRefusal(rules.claim(0, 1))).isNull();
        drain(rules);
        for (long cost = 1; cost <= 2; cost++) {
            Claim claim = rules.claim(0, cost);
            assertThat(node.rememberedRefusal(claim))
                    .isNotNull()
                    .isEqualTo(node.acquire(List.of(claim)).getNow(null));
        }
        assertThat(node.rememberedRefusal(rules.claim(0, 3))).as("never fits").isNull();
        assertThat(node.rememberedRefusal(rules.claim(1, 1)))
                .as("another caller")
                .isNull();
    }

    @Test
    void callsBehindTheOneThatTakesAReturnedTokenDoNotWaitForIt() {
        Rules rules = Rules.of("10/s", "unlimited");
        drain(rules);
        cluster.time.advance(100 * FakeTime.MILLI);

        CompletableFuture<Outcome> first = node.acquire(rules.call(0));
        Outcome.Refused second = (Outcome.Refused) node.acquire(rules.call(0)).getNow(null);
        assertThat(cluster.finish(first)).isInstanceOf(Outcome.Admitted.class);

        cluster.time.advance(second.retryAfterNanos());
        assertThat(cluster.call(0, rules.call(0))).isInstanceOf(Outcome.Admitted.class);
    }
}
