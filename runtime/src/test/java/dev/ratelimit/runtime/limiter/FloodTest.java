package dev.ratelimit.runtime.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.store.node.Simulation;
import dev.ratelimit.runtime.time.FakeTime;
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
        assertThat(IntStream.range(0, 20).anyMatch(i -> cluster.call(0, rules.call(0)) instanceof LimitResult.Refused))
                .isTrue();
    }

    private LimitResult shortWay(LimitRequest request, ResolvedCaller caller) {
        return node.rememberedRefusal(new Ticket(cluster.time, request, CompletableFuture.completedFuture(caller)));
    }

    /** A call with a second policy, even a disabled one, takes no short way. */
    private LimitResult longWay(LimitRequest request) {
        LimitRequest other =
                Rules.of("other", "1/s", "unlimited", "mode=disabled").request(0, 1);
        return node.acquire(List.of(request, other), Origin.NOWHERE).getNow(null);
    }

    @ParameterizedTest
    @CsvSource({"2/s, unlimited", "2/s, 100/s", "2/s, 2/m", "'2/s, 2/h', 2/m"})
    void aRememberedRefusalIsTheOneThatAcquiringGives(String perKey, String global) {
        Rules rules = Rules.of(perKey, global);
        assertThat(shortWay(rules.request(0, 1), rules.caller(0))).isNull();
        drain(rules);
        for (long cost = 1; cost <= 2; cost++) {
            LimitRequest request = rules.request(0, cost);
            assertThat(shortWay(request, rules.caller(0))).isNotNull().isEqualTo(longWay(request));
        }
        assertThat(shortWay(rules.request(0, 3), rules.caller(0)))
                .as("never fits")
                .isNull();
        assertThat(shortWay(rules.request(1, 1), rules.caller(1)))
                .as("another caller")
                .isNull();
    }

    @Test
    void callsBehindTheOneThatTakesAReturnedTokenDoNotWaitForIt() {
        Rules rules = Rules.of("10/s", "unlimited");
        drain(rules);
        cluster.time.advance(100 * FakeTime.MILLI);

        CompletableFuture<LimitResult> first = node.acquire(rules.call(0), Origin.NOWHERE);
        LimitResult.Refused second = (LimitResult.Refused)
                node.acquire(rules.call(0), Origin.NOWHERE).getNow(null);
        assertThat(cluster.finish(first)).isInstanceOf(LimitResult.Admitted.class);

        cluster.time.advance(second.retryAfterNanos());
        assertThat(cluster.call(0, rules.call(0))).isInstanceOf(LimitResult.Admitted.class);
    }
}
