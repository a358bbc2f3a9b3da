package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ratelimit.runtime.caller.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Figures that others have published for these algorithms. */
class PublishedFiguresTest {

    private static final int A = 0;
    private static final int B = 1;
    private static final int ATTACKER = 2;

    private record Call(int actor, long sent, long started) {
        boolean refused() {
            return started < 0;
        }
    }

    private final OneNode node = new OneNode();
    private long accounts = 100;

    /** Calls come evenly, each from an actor drawn by its rate. */
    private List<Call> play(Rules rules, long from, long until, boolean rotating, int... rates) {
        List<Call> calls = new ArrayList<>();
        Random random = new Random(7);
        int total = IntStream.of(rates).sum();
        for (long n = 0; n < (until - from) * total / SECOND; n++) {
            long sent = from + n * SECOND / total;
            int drawn = random.nextInt(total);
            int actor = drawn < rates[A] ? A : drawn < rates[A] + rates[B] ? B : ATTACKER;
            node.time.at(
                    sent,
                    () -> node.limiter
                            .acquire(rules.call(rotating && actor == ATTACKER ? accounts++ : actor), Origin.NOWHERE)
                            .thenAccept(outcome -> calls.add(new Call(
                                    actor, sent, outcome instanceof LimitResult.Admitted ? node.time.nanos() : -1))));
        }
        node.time.runUntil(until + (rules.policy().globalLimits().queues() ? 6 * SECOND : 0));
        return calls;
    }

    private static double firstRefusal(List<Call> calls) {
        return calls.stream().filter(Call::refused).mapToLong(Call::sent).min().orElseThrow() / 1e9;
    }

    private static double refused(List<Call> calls, Predicate<Call> among) {
        return calls.stream()
                .filter(among)
                .mapToInt(call -> call.refused() ? 1 : 0)
                .average()
                .orElseThrow();
    }

    @Test
    void theBound() {
        Rules rules = Rules.of("10/s burst 50", "unlimited");
        int admitted = 0;
        for (int i = 0; i < 1056; i++) {
            node.time.runUntil(2 * SECOND * i / 1056);
            admitted += node.passes(rules, A) ? 1 : 0;
        }
        assertThat(admitted).isEqualTo(69);
    }

    @Test
    void aSharedTokenBucketRefusesEveryoneAlike() {
        List<Call> calls = play(Rules.of("unlimited", "1157/s burst 5788"), 0, 20 * SECOND, false, 289, 289, 1736);
        assertThat(firstRefusal(calls)).isCloseTo(5.0, within(0.05));
        for (int actor : List.of(A, B, ATTACKER)) {
            assertThat(refused(calls, call -> call.actor() == actor && call.sent() > 6 * SECOND))
                    .isCloseTo(0.5, within(0.04));
        }
    }

    @Test
    void aSharedQueueDropsHalfAndLetsTheRestOutSteadily() {
        List<Call> calls = play(Rules.of("unlimited", "1157/s queue 5788"), 0, 20 * SECOND, false, 289, 289, 1736);
        assertThat(firstRefusal(calls)).isCloseTo(5.0, within(0.05));
        assertThat(refused(calls, call -> call.sent() > 6 * SECOND)).isCloseTo(0.5, within(0.01));
        assertThat(calls.stream()
                        .filter(call -> call.sent() > 6 * SECOND && !call.refused())
                        .map(call -> (call.started() - call.sent()) / 1e9))
                .allMatch(wait -> Math.abs(wait - 5.0) < 0.01);
        Map<Long, Long> perSecond = calls.stream()
                .filter(call -> call.started() >= SECOND && call.started() < 24 * SECOND)
                .collect(Collectors.groupingBy(call -> call.started() / SECOND, Collectors.counting()));
        assertThat(perSecond.values()).hasSize(23).containsOnly(1157L);
    }

    @Test
    void withABucketEachTheUsersLoseNothing() {
        List<Call> calls = play(Rules.of("300/s", "1157/s burst 5788"), 0, 10 * SECOND, false, 289, 289, 1736);
        assertThat(refused(calls, call -> call.actor() != ATTACKER)).isZero();
        assertThat(refused(calls, call -> call.actor() == ATTACKER)).isGreaterThan(0.8);
    }

    @Test
    void onlyAGlobalLimitNoticesRotatingAccounts() {
        assertThat(refused(play(Rules.of("300/s", "unlimited"), 0, 10 * SECOND, true, 289, 289, 1736), call -> true))
                .isZero();
        List<Call> calls = play(Rules.of("300/s", "1157/s burst 5788"), 10 * SECOND, 30 * SECOND, true, 289, 289, 1736);
        assertThat(calls.stream().filter(call -> !call.refused()).count())
                .isBetween(1157L * 20 + 5788 - 5, 1157L * 20 + 5788);
    }

    @ParameterizedTest
    @CsvSource({"0, 0.45, 0.55", "20, 0, 0.01"})
    void aReserveKeepsKnownCallersOutOfTheFlood(int percent, double least, double most) {

        Rules rules = Rules.of("test", "300/s", "1157/s burst 5788", "reserve=" + percent + "%");
        play(rules, 0, 61 * SECOND, false, 2, 2);
        List<Call> calls = play(rules, 61 * SECOND, 141 * SECOND, true, 289, 289, 1736);

        assertThat(refused(calls, call -> call.actor() != ATTACKER && call.sent() > 67 * SECOND))
                .isBetween(least, most);
        long bound = 1157L * 80 + 5788;
        assertThat(calls.stream().filter(call -> !call.refused()).count()).isBetween(bound * 98 / 100, bound);
        assertThat(node.limiter.knownCallers(rules.policy()).size()).isLessThanOrEqualTo(10_000);
    }

    @Test
    void aBurstOfTen() {
        Rules bucket = Rules.of("1/s burst 10", "unlimited");
        assertThat(node.passing(bucket, A, 10)).isEqualTo(10);
        assertThat(node.passing(bucket, A, 10)).isZero();

        List<Long> starts = new ArrayList<>();
        IntStream.range(0, 10)
                .forEach(i -> node.limiter
                        .acquire(Rules.of("1/s queue 10", "unlimited").call(B), Origin.NOWHERE)
                        .thenRun(() -> starts.add(node.time.nanos())));
        node.time.advance(10 * SECOND);
        assertThat(starts)
                .isEqualTo(LongStream.range(0, 10).map(i -> i * SECOND).boxed().toList());
    }

    @Test
    void ec2DescribeHosts() {
        List<Call> calls = play(Rules.of("20/s burst 100", "unlimited"), 0, 30 * SECOND, false, 50);
        assertThat(firstRefusal(calls)).isCloseTo(3.3, within(0.06));
        assertThat(refused(calls, call -> call.sent() > 4 * SECOND)).isCloseTo(0.6, within(0.01));
    }

    @Test
    void ec2RunInstances() {
        Rules requests = Rules.of("requests", "2/s burst 5", "unlimited");
        Rules instances = Rules.of("instances", "2/s burst 1000", "unlimited");
        node.now(requests.request(A, 1), instances.request(A, 900));
        assertThat(node.now(requests.request(A, 1), instances.request(A, 200))).isInstanceOf(LimitResult.Refused.class);
        assertThat(node.passing(requests, A, 5)).isEqualTo(4);
        assertThat(node.now(instances.request(A, 50), requests.request(A, 1))).isInstanceOf(LimitResult.Refused.class);
        assertThat(node.available(instances, A)).isEqualTo(100);
    }

    @Test
    void ebsGp2BurstsForTwoThousandSeconds() {
        Rules rules = Rules.of("300/s burst 5400000, 3000/s", "unlimited");
        while (node.now(rules.request(A, 3000)) instanceof LimitResult.Admitted && node.time.nanos() < 3000 * SECOND) {
            assertThat(node.passes(rules, A)).isFalse();
            node.time.advance(SECOND);
        }
        assertThat(node.time.nanos() / SECOND).isCloseTo(2000, within(1L));
    }

    @Test
    void nginxTwoStages() {
        Rules rules = Rules.of("5/s burst 9 queue 4", "unlimited");
        List<Long> starts = new ArrayList<>();
        IntStream.range(0, 15)
                .forEach(i -> node.limiter
                        .acquire(rules.call(A), Origin.NOWHERE)
                        .thenAccept(outcome ->
                                starts.add(outcome instanceof LimitResult.Admitted ? node.time.nanos() / MILLI : -1)));
        node.time.advance(SECOND);
        assertThat(starts).containsExactly(0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, -1L, -1L, 200L, 400L, 600L, 800L);
    }

    @Test
    void shopifysMeter() {
        Rules rules = Rules.of("2/s burst 40", "unlimited");
        assertThat(node.passing(rules, A, 41)).isEqualTo(40);
        node.time.advance(10 * SECOND);
        assertThat(node.available(rules, A)).isEqualTo(20);
        assertThat(node.passing(rules, A, 21)).isEqualTo(20);
    }
}
