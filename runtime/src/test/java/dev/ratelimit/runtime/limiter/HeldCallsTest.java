package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Calls that wait out a pause, or for a slot. */
class HeldCallsTest {
    private final OneNode node = new OneNode();
    private final long start = node.time.nanos();

    /** For each call that has been answered: its number, then when it started or what refused it. */
    private final List<String> answers = new ArrayList<>();

    private final Deque<Ticket> running = new ArrayDeque<>();
    private int calls;

    private CompletableFuture<LimitResult> call(LimitRequest request) {
        int number = ++calls;
        CompletableFuture<LimitResult> answer = node.limiter.acquire(List.of(request), Origin.NOWHERE);
        answer.thenAccept(result -> {
            if (result instanceof LimitResult.Admitted admitted) {
                running.addAll(admitted.tickets());
            }
            answers.add(number + " "
                    + (result instanceof Refusal refusal ? refusal.kind() : (node.time.nanos() - start) / MILLI));
        });
        return answer;
    }

    private void call(Rules rules, int times) {
        IntStream.range(0, times).forEach(i -> call(rules.request(0, 1)));
    }

    private void pause(Rules rules, long nanos) {
        node.store.apply(rules.bucket(0, node.time), new Op.Pause(node.time.nanos() + nanos), InProgress.NONE);
    }

    @Test
    void aPauseHoldsTheQueueWhichThenGoesOnAtItsSpacing() {
        Rules rules = Rules.of("2/s queue 20", "unlimited");
        call(rules, 3);
        node.time.advance(100 * MILLI);
        pause(rules, 3 * SECOND);
        call(rules, 1);
        node.time.advance(2 * SECOND);
        pause(rules, 2 * SECOND);
        call(rules, 1);
        node.time.advance(20 * SECOND);

        assertThat(answers).containsExactly("1 0", "2 4500", "3 5000", "4 5500", "5 6000");
    }

    @Test
    void aCallThatMayNotWaitSoLongIsRefused() {
        Rules rules = Rules.of("2/s queue 20", "unlimited");
        call(rules, 1);
        call(rules.request(0, 1).withMaxWait(2 * SECOND));
        pause(rules, 9 * SECOND);
        call(rules.request(0, 1).withMaxWait(2 * SECOND));
        call(rules, 2);
        node.time.advance(20 * SECOND);

        assertThat(answers).containsExactly("1 0", "3 PAUSE", "5 PAUSE", "2 PAUSE", "4 10000");
    }

    @Test
    void aPauseThatDoesNotKnowOfTheQueueKeepsItsSpacing() {
        pause(Rules.of("5/d", "unlimited"), 3 * SECOND);
        call(Rules.of("2/s queue 20", "unlimited"), 2);
        node.time.advance(20 * SECOND);

        assertThat(answers).containsExactly("1 3000", "2 3500");
    }

    @Test
    void callsGetASlotOldestFirstAndTheNextIsRefused() {
        Rules rules = Rules.of("2 concurrent queue 3", "unlimited");
        call(rules, 3);
        CompletableFuture<LimitResult> leaving = call(rules.request(0, 1));
        call(rules, 2);
        leaving.cancel(false);
        node.time.advance(105 * MILLI);
        running.remove().close();
        call(rules, 1);
        for (int end = 0; end < 2; end++) {
            node.time.advance(100 * MILLI);
            running.remove().close();
        }
        node.time.advance(MILLI);

        assertThat(answers).containsExactly("1 0", "2 0", "6 CONCURRENCY", "3 105", "5 205", "7 305");
        assertThat(node.limiter.waiting("test")).isZero();
    }

    @Test
    void theWaitForASlotEndsWithItsQueueItsMaxWaitOrTheNode() {
        Rules rules = Rules.of("1 concurrent queue 2s", "unlimited");
        call(rules, 2);
        call(rules.request(0, 1).withMaxWait(SECOND));
        node.time.advance(1500 * MILLI);
        assertThat(answers).containsExactly("1 0", "3 CONCURRENCY");

        call(rules, 1);
        node.time.advance(SECOND);
        node.limiter.shutDown();
        assertThat(answers).endsWith("2 CONCURRENCY", "4 STORE");
    }

    @Test
    void callsThatWaitForASlotSitOutAPauseAndKeepTheRatesSpacing() {
        Rules rules = Rules.of("2/s queue 20, 2 concurrent queue 10", "unlimited");
        call(rules, 4);
        node.time.advance(2 * SECOND);
        pause(rules, 3 * SECOND);
        running.remove().close();
        running.remove().close();
        node.time.advance(20 * SECOND);

        assertThat(answers).containsExactly("1 0", "2 500", "3 5000", "4 5500");
    }

    @Test
    void aPauseHoldsAQueueThatHasOnlySlots() {
        Rules rules = Rules.of("1 concurrent queue 2s", "unlimited");
        pause(rules, SECOND);
        call(rules, 1);
        call(rules.request(0, 1).withMaxWait(SECOND / 2));
        node.time.advance(SECOND);

        assertThat(answers).containsExactly("2 CONCURRENCY", "1 1000");
    }

    @Test
    void aSecondRateDoesNotRefillWhileItsCallsAreHeld() {
        Rules rules = Rules.of("10/s queue 1000, 10/min", "unlimited");
        call(rules, 10);
        pause(rules, 60 * SECOND);
        node.time.advance(62 * SECOND);
        call(rules, 1);

        assertThat(answers).endsWith("10 60900", "11 RATE");
    }
}
