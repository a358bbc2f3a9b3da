package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.RateLimit;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.caller.Origin;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded random histories, held against the promise. */
class BoundPropertyTest {

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    /** The naive model is the promise itself: admit a call exactly if no window would then hold too much. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aTokenBucketAdmitsExactlyWhatEveryWindowAllows(int seed) {
        Random random = new Random(seed);
        Rules rules = Rules.of(
                IntStream.rangeClosed(0, seed % 2)
                        .mapToObj(i -> "%d/%dms burst %d"
                                .formatted(1 + random.nextInt(20), 50 + random.nextInt(3000), 3 + random.nextInt(12)))
                        .collect(Collectors.joining(",")),
                "unlimited");
        List<Limit> limits = rules.perKey().asList();
        OneNode node = new OneNode();
        List<long[]> admitted = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            node.time.advance(random.nextInt(4) == 0 ? random.nextLong(SECOND) : random.nextInt(3) * MILLI);
            long now = node.time.nanos();
            long cost = 1 + random.nextLong(3);
            boolean fits = true;
            long sum = cost;
            for (int j = admitted.size() - 1; j >= 0; j--) {
                sum += admitted.get(j)[1];
                for (Limit limit : limits) {
                    fits &= (sum - limit.burst()) * ((RateLimit) limit).periodNanos()
                            <= ((RateLimit) limit).count() * (now - admitted.get(j)[0]);
                }
            }
            assertThat(node.now(rules.request(0, cost)) instanceof LimitResult.Admitted)
                    .as("call %d", i)
                    .isEqualTo(fits);
            if (fits) {
                admitted.add(new long[] {now, cost});
            }
        }
    }

    /** A call that settles counts for what it truly cost, from when it started. */
    @ParameterizedTest
    @MethodSource("seeds")
    void waitsCancellationsAndSettlementsKeepTheBound(int seed) {
        Random random = new Random(seed);
        String line = "%d/s burst %d".formatted(2 + random.nextInt(20), 3 + random.nextInt(8))
                + (seed % 4 == 0 ? "" : " queue " + (1 + random.nextInt(15)));
        Rules rules = Rules.of(seed % 3 == 0 ? "6/s burst 4 queue 3" : "8/s", line);
        OneNode node = new OneNode();
        Admissions admissions = new Admissions();
        for (int i = 0; i < 1500; i++) {
            node.time.advance(random.nextInt(30) == 0 ? random.nextLong(2 * SECOND) : random.nextLong(40 * MILLI));
            long cost = 1 + random.nextLong(3);
            CompletableFuture<LimitResult> outcome =
                    node.limiter.acquire(List.of(rules.request(random.nextInt(5), cost)), Origin.NOWHERE);
            outcome.thenAccept(done -> {
                if (done instanceof LimitResult.Admitted admitted) {
                    long actual = random.nextInt(3) == 0 ? random.nextLong(cost) : cost;
                    admissions.add(node.time.nanos(), actual);
                    for (int again = 0; again < 2; again++) {
                        node.time.at(
                                node.time.nanos() + random.nextLong(SECOND),
                                () -> admitted.tickets().get(0).settle(actual));
                    }
                }
            });
            if (random.nextInt(4) == 0) {
                node.time.at(node.time.nanos() + random.nextLong(SECOND), () -> outcome.cancel(false));
            }
        }
        node.time.advance(60 * SECOND);
        assertThat(admissions.total()).isGreaterThan(80);
        assertThat(admissions.excess(Rules.limits(line).get(0), 1)).isZero();
        assertThat(node.limiter.waiting("test")).isZero();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aRepeatedGiveBackOrDebitChangesNothing(int seed) {
        Random random = new Random(seed);
        Limits limits = Rules.limits("5/s burst 2000, 5000/h");
        BucketState state = null;
        List<Write> settlements = new ArrayList<>();
        for (long now = 1; now < 20 * SECOND; now += 1 + random.nextLong(300 * MILLI)) {
            Write.Result taken = new Write(limits, now, now, false, List.of(Op.Take.of(5))).applyTo(state);
            boolean debit = random.nextInt(4) == 0;
            Write settle = new Write(
                    limits,
                    now,
                    now,
                    false,
                    List.of(Op.Settlement.of(
                            (Decision.Granted) taken.decisions().get(0), debit ? 1 : -3)));
            state = settle.applyTo(taken.state()).state();
            assertThat(state).isNotEqualTo(taken.state());
            assertThat(settle.applyTo(state).state()).isEqualTo(state);
            if (!debit) {
                settlements.add(settle);
                assertThat(settlements
                                .get(random.nextInt(settlements.size()))
                                .applyTo(state)
                                .state())
                        .isEqualTo(state);
            }
        }
    }
}
