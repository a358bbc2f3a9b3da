package dev.ratelimit.runtime.limiter;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Lockout;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.node.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parallel logins and lockouts on three nodes. */
class LoginSimulationTest {
    private static final Rules FIVE = Rules.of("test", "5/h", "unlimited", "count=failures");
    private static final Rules LOCKING = Rules.of("test", "3/m", "unlimited", "count=failures", "lockout=15m");
    private static final Rules ON_REFUSAL = Rules.of("test", "3/m", "unlimited", "lockout=15m");

    private final List<Lockout> lockouts = new ArrayList<>();
    private Simulation cluster = start(1);

    private Simulation start(long seed) {
        return new Simulation(seed, 3, new DecisionListener() {
            @Override
            public void lockedOut(StartedLockout lockout) {
                lockouts.add(lockout);
            }
        });
    }

    /** Completes with the result when the password has been checked, which takes up to half a second. */
    private CompletableFuture<LimitResult> login(int node, Rules rules, boolean right) {
        return cluster.nodes
                .get(node % 3)
                .acquire(rules.call(0), Origin.NOWHERE)
                .thenCompose(result -> {
                    CompletableFuture<LimitResult> done = new CompletableFuture<>();
                    if (result instanceof LimitResult.Admitted permit) {
                        cluster.time.at(cluster.time.nanos() + cluster.random.nextLong(500 * MILLI), () -> {
                            if (right) {
                                Endings.succeed(permit);
                            }
                            Endings.end(permit);
                            done.complete(result);
                        });
                    } else {
                        done.complete(result);
                    }
                    return done;
                });
    }

    private long checkedTogether(Rules rules, int calls, IntPredicate right) {
        return IntStream.range(0, calls).mapToObj(i -> login(i, rules, right.test(i))).toList().stream()
                .map(cluster::finish)
                .filter(LimitResult.Admitted.class::isInstance)
                .count();
    }

    private long secondsRefused(int node, Rules rules) {
        return cluster.finish(login(node, rules, true)) instanceof LimitResult.Refused refused
                ? (refused.retryAfterNanos() + SECOND - 1) / SECOND
                : 0;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void twentyRightPasswordsAllPassAndOfTwentyWrongOnesFiveAreChecked(int seed) {
        cluster = start(seed);

        assertThat(checkedTogether(FIVE, 20, i -> true)).isEqualTo(20);
        long before = cluster.time.nanos();
        assertThat(checkedTogether(FIVE, 20, i -> false)).isEqualTo(5);
        assertThat(cluster.time.nanos() - before)
                .as("no wait once the outcomes are known")
                .isLessThan(600 * MILLI);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void rightPasswordsInParallelWinNoGuessesBeyondTheBound(int seed) {
        cluster = start(seed);
        Rules rules = Rules.of("test", "5/s", "unlimited", "count=failures");
        Admissions guesses = new Admissions();
        cluster.offer(0, 30 * SECOND, 30, node -> {
            boolean right = cluster.random.nextInt(4) > 0;
            node.acquire(rules.call(0), Origin.NOWHERE).thenAccept(result -> {
                if (result instanceof LimitResult.Admitted permit) {
                    guesses.add(cluster.time.nanos(), right ? 0 : 1);
                    cluster.time.at(cluster.time.nanos() + cluster.random.nextLong(400 * MILLI), () -> {
                        if (right) {
                            Endings.succeed(permit);
                        }
                        Endings.end(permit);
                    });
                }
            });
        });
        cluster.time.runUntil(45 * SECOND);

        assertThat(guesses.total()).isGreaterThan(50);
        assertThat(guesses.excess(rules.perKey().get(0), 2 * MILLI)).isZero();
    }

    @Test
    void aGlobalBucketWaitsForOutcomesToo() {
        assertThat(checkedTogether(Rules.of("test", "100/h", "4/h", "count=failures"), 20, i -> true))
                .isEqualTo(20);
    }

    @Test
    void theWaitIsBoundedInTimeAndNumberAndByMaxWait() {
        IntStream.range(0, 5).forEach(i -> cluster.call(0, FIVE.call(0)));
        List<CompletableFuture<LimitResult>> calls = IntStream.range(0, 300)
                .mapToObj(i -> cluster.nodes.get(1).acquire(FIVE.call(0), Origin.NOWHERE))
                .toList();
        CompletableFuture<LimitResult> hurried =
                cluster.nodes.get(2).acquire(List.of(FIVE.request(0, 1).withMaxWait(0)), Origin.NOWHERE);

        cluster.time.advance(10 * MILLI);
        assertThat(calls).filteredOn(call -> !call.isDone()).hasSize(100);
        assertThat(hurried).isDone();
        cluster.time.advance(4 * SECOND);
        assertThat(calls).allMatch(call -> call.getNow(null) instanceof LimitResult.Refused);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void theFailureThatEmptiesTheBucketLocksOutEverywhereAndTryingDoesNotExtendIt(int seed) {
        cluster = start(seed);
        IntStream.range(0, 3).forEach(node -> cluster.finish(login(node, LOCKING, false)));

        assertThat(secondsRefused(0, LOCKING)).isEqualTo(900);
        for (int minute = 1; minute <= 14; minute++) {
            cluster.time.advance(60 * SECOND);
            assertThat(secondsRefused(minute, LOCKING)).isEqualTo(900 - 60 * minute);
        }
        cluster.time.advance(60 * SECOND);
        assertThat(secondsRefused(1, LOCKING)).isZero();
        assertThat(lockouts)
                .singleElement()
                .extracting(Lockout::caller, Lockout::duration)
                .containsExactly("caller-0", Duration.ofMinutes(15));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void tokensOfCallsThatTurnOutWellStartNoLockout(int seed) {
        cluster = start(seed);

        assertThat(checkedTogether(LOCKING, 12, i -> i >= 2)).isEqualTo(12);
        assertThat(lockouts).isEmpty();
        assertThat(checkedTogether(LOCKING, 12, i -> false)).isOne();
        assertThat(lockouts).hasSize(1);
    }

    private List<LimitResult.Admitted> threeInProgress(Rules rules) {
        return IntStream.range(0, 3)
                .mapToObj(i -> (LimitResult.Admitted) cluster.call(0, rules.call(0)))
                .toList();
    }

    /** The first operation leaves alone, and all that follow it share the next write. */
    @Test
    void aLoginThatSharesAWriteWithLaterSuccessesPasses() {
        List<LimitResult.Admitted> earlier = threeInProgress(LOCKING);
        List<CompletableFuture<LimitResult>> logins = List.of(login(0, LOCKING, true), login(0, LOCKING, true));
        earlier.forEach(Endings::succeed);

        assertThat(logins).map(cluster::finish).allMatch(LimitResult.Admitted.class::isInstance);
    }

    @Test
    void aFailureThatSharesAWriteWithALaterSuccessStartsNoLockout() {
        List<LimitResult.Admitted> calls = threeInProgress(LOCKING);
        Endings.end(calls.get(0));
        Endings.end(calls.get(1));
        Endings.succeed(calls.get(2));
        cluster.time.advance(SECOND);

        assertThat(lockouts).isEmpty();
        assertThat(secondsRefused(1, LOCKING)).isZero();
    }

    @Test
    void aLoginThatSharesAWriteWithTheLastFailureHearsOfTheLockout() {
        List<LimitResult.Admitted> calls = threeInProgress(LOCKING);
        Endings.end(calls.get(0));
        cluster.time.advance(SECOND);
        Endings.end(calls.get(1));
        CompletableFuture<LimitResult> login = login(0, LOCKING, true);
        Endings.end(calls.get(2));

        assertThat(((LimitResult.Refused) cluster.finish(login)).retryAfterNanos())
                .isGreaterThan(899 * SECOND);
    }

    @Test
    void rightPasswordsShareATokenThatReturnsJustAfterARefusal() {
        Rules rules = Rules.of("test", "3/m", "unlimited", "count=failures");
        threeInProgress(rules).forEach(Endings::end);
        cluster.time.advance(19_800 * MILLI);
        assertThat(secondsRefused(0, rules)).isOne();
        cluster.time.advance(300 * MILLI);

        List<CompletableFuture<LimitResult>> logins = List.of(login(0, rules, true), login(0, rules, true));

        assertThat(logins).map(cluster::finish).allMatch(LimitResult.Admitted.class::isInstance);
    }

    @Test
    void aLongCallWhoseTokenHasLeakedPreventsNoLockout() {
        cluster.call(0, LOCKING.call(0));
        cluster.time.advance(60 * SECOND);

        assertThat(checkedTogether(LOCKING, 9, i -> false)).isEqualTo(3);
        assertThat(secondsRefused(1, LOCKING)).isEqualTo(900);
    }

    @Test
    void inShadowModeAFailureThatWouldHaveBeenRefusedStartsNoLockout() {
        // The hourly limit stays empty after the lockout, which is valid only for the sake of the other limit.
        Rules rules = Rules.of("test", "100/s, 3/h", "unlimited", "count=failures", "lockout=1m", "mode=shadow");
        checkedTogether(rules, 3, i -> false);
        cluster.time.advance(90 * SECOND);

        assertThat(checkedTogether(rules, 3, i -> false)).isEqualTo(3);
        cluster.time.advance(SECOND);
        assertThat(lockouts).singleElement().matches(Lockout::isShadow);
    }

    @Test
    void withoutCountingFailuresTheFirstRefusalLocksOutAndAResetEndsIt() {
        assertThat(checkedTogether(ON_REFUSAL, 3, i -> true)).isEqualTo(3);
        assertThat(lockouts).isEmpty();

        assertThat(secondsRefused(0, ON_REFUSAL)).isEqualTo(900);
        cluster.time.advance(100 * SECOND);
        assertThat(secondsRefused(1, ON_REFUSAL)).isEqualTo(800);
        cluster.finish(
                cluster.clients.get(2).apply(ON_REFUSAL.bucket(0, cluster.time), new Op.Reset(), InProgress.NONE));
        assertThat(secondsRefused(2, ON_REFUSAL)).isZero();
        assertThat(lockouts).hasSize(1);
    }

    @Test
    void aRefusalByTheGlobalBucketLocksNobodyOut() {
        assertThat(checkedTogether(Rules.of("test", "30/m", "2/m", "lockout=15m"), 9, i -> true))
                .isEqualTo(2);
        assertThat(lockouts).isEmpty();
    }

    /** A node's share is one token, so one failure on each of so many nodes empties as many thirds of the bucket. */
    @ParameterizedTest
    @CsvSource({"1, false", "3, true"})
    void aLockoutInAnOutageOutlastsItOnlyIfTheWholeBucketIsEmpty(int nodes, boolean stays) {
        cluster.fail(Simulation.Fault.UNUSABLE);
        assertThat(checkedTogether(LOCKING, nodes, i -> false)).isEqualTo(nodes);
        assertThat(secondsRefused(0, LOCKING)).isEqualTo(900);

        cluster.recover();
        cluster.time.advance(30 * SECOND);

        assertThat(secondsRefused(0, LOCKING) > 800).isEqualTo(stays);
    }

    @ParameterizedTest
    @EnumSource(OnStoreFailure.class)
    void aFailureThatEndsInAnOutageStillLocksOut(OnStoreFailure mode) {
        Rules rules = LOCKING.whenStoreFails(mode);
        checkedTogether(rules, 2, i -> false);
        LimitResult.Admitted last = (LimitResult.Admitted) cluster.call(0, rules.call(0));
        cluster.fail(Simulation.Fault.LOSES_WRITES);
        Endings.end(last);
        cluster.time.advance(2 * SECOND);

        cluster.recover();
        cluster.time.advance(60 * SECOND);

        assertThat(secondsRefused(1, rules)).isBetween(830L, 840L);
    }
}
