package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.store.node.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code 5/s queue 50} at twice its rate for a minute. Clients give up after a second, and an answer takes 300 ms. */
class StaleQueueTest {
    private static final Rules RULES = Rules.of("unlimited", "5/s queue 50");

    @ParameterizedTest
    @CsvSource({"1, false, 97", "1, true, 90", "3, false, 95", "3, true, 60"})
    void turnsStartCallsWhoseClientsGetTheAnswer(int nodes, boolean atRandom, int percent) {
        Simulation cluster = new Simulation(1, nodes);
        Random random = new Random(1);
        Admissions starts = new Admissions();
        int[] answered = {0};
        for (int i = 0; i < 600; i++) {
            long sent = atRandom ? random.nextLong(60 * SECOND) : i * 100L * MILLI;
            cluster.time.at(sent, () -> call(cluster, sent, starts, answered));
        }
        cluster.time.runUntil(60 * SECOND);

        System.out.printf("%d nodes, at random %s: %d of 300 turns answered a client%n", nodes, atRandom, answered[0]);
        assertThat(answered[0]).isGreaterThanOrEqualTo(300 * percent / 100);
        assertThat(starts.excess(RULES.policy().globalLimits().get(0), 2 * MILLI))
                .isZero();
    }

    private int turn;

    private void call(Simulation cluster, long sent, Admissions starts, int[] answered) {
        CompletableFuture<LimitResult> call =
                cluster.nodes.get(turn++ % cluster.nodes.size()).acquire(RULES.call(0), Origin.NOWHERE);
        cluster.time.at(sent + SECOND, () -> call.cancel(false));
        call.thenAccept(result -> {
            if (result instanceof LimitResult.Admitted) {
                starts.add(cluster.time.nanos(), 1);
                answered[0] += cluster.time.nanos() + 300 * MILLI <= sent + SECOND ? 1 : 0;
            }
        });
    }

    @Test
    void theOrderIsFirstComeFirstServedAgainOnceNobodyGivesUp() {
        OneNode node = new OneNode();
        List<Integer> order = new ArrayList<>();
        List<CompletableFuture<LimitResult>> calls = IntStream.range(0, 10)
                .mapToObj(i -> {
                    CompletableFuture<LimitResult> call = node.limiter.acquire(RULES.call(0), Origin.NOWHERE);
                    call.thenRun(() -> order.add(i));
                    return call;
                })
                .toList();

        node.time.at(150 * MILLI, () -> List.of(1, 4).forEach(i -> calls.get(i).cancel(false)));
        node.time.advance(3 * SECOND);

        assertThat(order).containsExactly(0, 9, 2, 3, 5, 6, 7, 8);
    }
}
