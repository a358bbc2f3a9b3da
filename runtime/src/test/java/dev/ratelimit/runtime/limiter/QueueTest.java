package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.caller.Origin;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueueTest {

    private final OneNode node = new OneNode();
    /** For each call, in order, when it started in milliseconds, or -1 if refused. */
    private final Map<Integer, Long> starts = new TreeMap<>();

    private int calls;

    private CompletableFuture<LimitResult> call(LimitRequest request) {
        int number = calls++;
        CompletableFuture<LimitResult> outcome = node.limiter.acquire(List.of(request), Origin.NOWHERE);
        outcome.thenAccept(
                done -> starts.put(number, done instanceof LimitResult.Admitted ? node.time.nanos() / MILLI : -1));
        return outcome;
    }

    private List<CompletableFuture<LimitResult>> calls(Rules rules, long caller, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> call(rules.request(caller, 1)))
                .toList();
    }

    private Collection<Long> timeline() {
        node.time.advance(60 * SECOND);
        return starts.values();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5/s queue 5", "5/s queue 1s", "5/s queue 1100ms"})
    void aFullQueueRefusesAtOnce(String limit) {
        calls(Rules.of("unlimited", limit), 0, 8);
        assertThat(starts).containsOnlyKeys(0, 6, 7);
        assertThat(timeline()).containsExactly(0L, 200L, 400L, 600L, 800L, 1000L, -1L, -1L);
    }

    @Test
    void maxWaitShortensTheQueue() {
        Rules rules = Rules.of("5/s queue 5", "unlimited");
        IntStream.range(0, 4).forEach(i -> call(rules.request(0, 1).withMaxWait(400 * MILLI)));
        calls(rules, 0, 1);
        assertThat(timeline()).containsExactly(0L, 200L, 400L, -1L, 600L);
    }

    @Test
    void theLongestWaitAppliesAndALimitWithoutAQueueRefusesAtOnce() {
        calls(Rules.of("10/s queue 9, 1/s burst 2 queue 9, 4/d", "unlimited"), 0, 5);
        assertThat(timeline()).containsExactly(0L, 100L, 1000L, 2000L, -1L);
    }

    @Test
    void oneCallersBacklogHoldsNoGlobalPlaces() {
        Rules rules = Rules.of("1/s queue 3", "10/s queue 1");
        calls(rules, 0, 4);
        calls(rules, 1, 1);
        assertThat(timeline()).containsExactly(0L, 1000L, 2000L, 3000L, 100L);
    }

    @Test
    void aCancelledWaitersTurnGoesToTheNextAndItsOwnTokenComesBack() {
        Rules rules = Rules.of("10/d", "5/s queue 5");
        calls(rules, 0, 4).get(1).cancel(false);
        assertThat(node.limiter.waiting("test")).isEqualTo(2);
        assertThat(timeline()).containsExactly(0L, 200L, 400L);
        assertThat(starts).doesNotContainKey(1);
        assertThat(node.available(rules, 0)).isEqualTo(7);
    }

    @Test
    void aCheapTurnIsNotGivenToADearCall() {
        Rules rules = Rules.of("1/s burst 3 queue 9", "unlimited");
        call(rules.request(0, 3));
        CompletableFuture<LimitResult> cheap = call(rules.request(0, 1));
        call(rules.request(0, 3));
        call(rules.request(0, 1));
        cheap.cancel(false);
        assertThat(timeline()).containsExactly(0L, 4000L, 1000L);
    }

    @Test
    void impatientClientsLeaveTheRestServedAtTheRate() {
        Rules rules = Rules.of("unlimited", "5/s queue 10");
        List<Long> waits = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            long sent = i * 100L * MILLI + 1;
            node.time.runUntil(sent);
            CompletableFuture<LimitResult> outcome = node.limiter.acquire(rules.call(0), Origin.NOWHERE);
            outcome.thenAccept(done -> {
                if (done instanceof LimitResult.Admitted) {
                    waits.add(node.time.nanos() - sent);
                }
            });
            node.time.at(sent + SECOND - 1, () -> outcome.cancel(false));
        }
        assertThat(waits).hasSizeBetween(148, 151).allMatch(wait -> wait < SECOND);
    }

    @Test
    void shutdownAnswersTheWaiters() {
        List<CompletableFuture<LimitResult>> waiters =
                calls(Rules.of("5/s queue 5", "unlimited"), 0, 3).subList(1, 3);
        node.limiter.shutDown();
        assertThat(waiters)
                .allMatch(waiter -> ((LimitResult.Refused) waiter.getNow(null)).reason() == Refusal.Reason.UNAVAILABLE);
    }

    @Test
    void nothingOfACallThatLeftIsKeptUntilItsTurn() {
        Rules rules = Rules.of("1/m queue 100000", "unlimited");
        node.passes(rules, 0);
        List<WeakReference<LimitRequest>> left = Stream.generate(() -> {
                    LimitRequest request = rules.request(0, 1);
                    node.limiter.acquire(List.of(request), Origin.NOWHERE).cancel(false);
                    return new WeakReference<>(request);
                })
                .limit(1000)
                .toList();
        ManagementFactory.getMemoryMXBean().gc();
        assertThat(left.stream().filter(request -> request.get() != null).count())
                .isZero();
    }
}
