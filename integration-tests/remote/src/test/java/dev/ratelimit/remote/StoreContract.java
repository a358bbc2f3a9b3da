package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.Permit;
import dev.ratelimit.PlanUsage;
import dev.ratelimit.QuotaThreshold;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Refusal;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What every store must do. Calls go round the nodes. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class StoreContract {
    final Nodes nodes = new Nodes();
    private final ExecutorService threads = Executors.newFixedThreadPool(300);
    String caller;

    abstract void startNodes() throws IOException;

    @BeforeAll
    void start() throws IOException {
        startNodes();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> nodes.all().stream()
                        .allMatch(node ->
                                node.storage().status().nodes() == nodes.all().size()));
    }

    @AfterAll
    void stop() throws IOException {
        nodes.close();
        threads.shutdownNow();
    }

    @BeforeEach
    void newCaller() {
        caller = UUID.randomUUID().toString();
    }

    RateLimiter.Call call(int turn, String policy) {
        return nodes.at(turn).policy(policy).key(caller);
    }

    /** Starts the calls together, and counts those that pass. */
    long passing(int calls, IntFunction<RateLimiter.Call> call) {
        return start(calls, call).stream().filter(CompletableFuture::join).count();
    }

    private List<CompletableFuture<Boolean>> start(int calls, IntFunction<RateLimiter.Call> call) {
        return IntStream.range(0, calls)
                .mapToObj(call)
                .map(each -> CompletableFuture.supplyAsync(() -> passes(each), threads))
                .toList();
    }

    private void together(int calls, IntConsumer call) {
        IntStream.range(0, calls)
                .mapToObj(turn -> CompletableFuture.runAsync(() -> call.accept(turn), threads))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static boolean passes(RateLimiter.Call call) {
        try {
            call.acquireAndAwait();
            return true;
        } catch (RateLimitExceededException refused) {
            return false;
        }
    }

    private static Refusal refusal(RateLimiter.Call call) {
        return catchThrowableOfType(RateLimitExceededException.class, call::acquireAndAwait)
                .refusal();
    }

    /** The promise is a second. */
    private static void letItSpread() throws InterruptedException {
        Thread.sleep(1000);
    }

    @RepeatedTest(5)
    void parallelCallsOnANewKeyGetExactlyTheLimit() {
        assertThat(passing(300, turn -> call(turn, "fifty"))).isEqualTo(50);
    }

    @Test
    void aRefusalByEitherBucketCostsNothing() {
        assertThat(passing(20, turn -> call(turn, "both"))).isOne();
        assertThat(passing(9, turn -> nodes.at(turn).policy("both").key("other-" + turn)))
                .isEqualTo(9);

        caller = "late";
        assertThat(refusal(call(1, "both")).isGlobal()).isTrue();
        assertThat(call(2, "both").peekAndAwait().available()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"60, 175", "100, 40"})
    void settlingReplacesTheEstimate(long estimate, long actual) {
        call(0, "metered").cost(estimate).acquireAndAwait().settle(actual);
        await().until(() -> call(1, "metered").peekAndAwait().used() == actual);
    }

    @Test
    void aNewPlanAppliesAtOnceLessWhatWasUsed() {
        assertThat(passing(9, turn -> call(turn, "planned"))).isEqualTo(2);
        assertThat(passing(120, turn -> call(turn, "planned").plan("gold"))).isEqualTo(98);
    }

    @Test
    void twoOfNineParallelCallsGetASlotAndClosingFreesIt() {
        List<Permit> held = new CopyOnWriteArrayList<>();
        together(9, turn -> {
            try {
                held.add(call(turn, "slots").acquireAndAwait());
            } catch (RateLimitExceededException refused) {
                assertThat(refused.refusal().retryAfter()).isPresent();
            }
        });
        assertThat(held).hasSize(2);

        held.get(0).close();
        await().until(() -> call(1, "slots").peekAndAwait().used() == 1);

        assertThat(passing(9, turn -> call(turn, "slots"))).isOne();
    }

    @Test
    void aCalendarQuotaIsExactAndOutlastsAPlanWithoutIt() {
        call(0, "monthly").cost(5).acquireAndAwait().settle(2);
        await().until(() -> call(1, "monthly").peekAndAwait().used() == 2);
        assertThat(passing(9, turn -> call(turn, "monthly").plan("gold"))).isEqualTo(9);

        assertThat(passing(60, turn -> call(turn, "monthly"))).isEqualTo(5);
        assertThat(call(2, "monthly")
                        .peekAllAndAwait()
                        .limits()
                        .get(0)
                        .resetsAt()
                        .atZone(ZoneId.of("Pacific/Kiritimati"))
                        .toString())
                .matches("....-..-01T00:00[+].*");
    }

    @Test
    void parallelGoodLoginsAllPassAndBadOnesLockOutOnEveryNode() {
        together(20, turn -> {
            Permit permit = call(turn, "login").acquireAndAwait();
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            permit.settle(0);
        });
        for (int turn = 0; turn < 3; turn++) {
            call(turn, "login").acquireAndAwait().close();
        }

        for (int turn = 0; turn < 3; turn++) {
            assertThat(refusal(call(turn, "login")).retryAfter().orElseThrow()).isGreaterThan(Duration.ofHours(23));
        }
    }

    @Test
    void aPauseAndAResetReachEveryNode() throws InterruptedException {
        call(0, "fifty").pauseAndAwait(Duration.ofMinutes(10));
        for (int turn = 0; turn < 3; turn++) {
            assertThat(refusal(call(turn, "fifty")).retryAfter().orElseThrow())
                    .isBetween(Duration.ofMinutes(9), Duration.ofSeconds(602));
        }
        call(1, "fifty").resetAndAwait();
        letItSpread();
        assertThat(passing(60, turn -> call(turn, "fifty"))).isEqualTo(50);
    }

    @Test
    void aQueueStartsItsCallsOneByOne() {
        List<CompletableFuture<Boolean>> calls = start(8, turn -> call(turn, "queue"));
        await().until(() -> calls.stream().filter(call -> !call.getNow(true)).count() == 2);

        for (int waiting = 5; waiting >= 0; waiting--) {
            int expected = waiting;
            await().until(() -> calls.stream().filter(call -> !call.isDone()).count() == expected
                    && nodes.all().stream()
                                    .mapToInt(node -> node.limiter().waiting("queue"))
                                    .sum()
                            == expected);
            nodes.advance(Duration.ofHours(1));
        }
    }

    @Test
    void tokensReturnAtTheRateAndNoEntryGoesBeforeItIsFull() {
        call(0, "slow").cost(100).acquireAndAwait();
        call(0, "long").cost(3).acquireAndAwait();
        nodes.advance(Duration.ofSeconds(602));
        nodes.all().forEach(node -> node.storage().control().sweep());

        assertThat(passing(20, turn -> call(turn, "slow"))).isEqualTo(10);
        assertThat(call(1, "long").peekAndAwait().available()).isZero();
    }

    @Test
    void aHotBucketUnderItsLimitRefusesNothing() {
        assertThat(passing(20_000, turn -> call(turn, "hot"))).isEqualTo(20_000);
    }

    @Test
    void theStoreReportsItsKeysAndCanBeCleared() throws InterruptedException {
        assertThat(passing(60, turn -> call(turn, "fifty"))).isEqualTo(50);
        // A server counts its entries only every few seconds.
        await().until(() ->
                nodes.all().stream().anyMatch(node -> node.storage().status().keys() > 0));
        assertThat(nodes.all()).noneMatch(node -> node.storage().status().failing());

        nodes.all().get(0).storage().control().clear().join();
        letItSpread();
        assertThat(passing(60, turn -> call(turn, "fifty"))).isEqualTo(50);
    }

    private List<Integer> thresholds() {
        return nodes.thresholds.stream()
                .filter(event -> event.keys().equals(List.of(caller)))
                .map(QuotaThreshold::percent)
                .toList();
    }

    @Test
    void overageGrantsAndThresholdsCountOnceOverAllNodes() {
        assertThat(passing(120, turn -> call(turn, "sold"))).isEqualTo(105);
        await().untilAsserted(() -> assertThat(thresholds()).containsExactlyInAnyOrder(50, 80, 100));
        assertThat(call(1, "sold").peekAllAndAwait().limits().get(0))
                .extracting(PlanUsage.OfLimit::used, PlanUsage.OfLimit::overage, PlanUsage.OfLimit::remaining)
                .containsExactly(105L, 5L, 0L);

        together(6, turn -> call(turn, "sold").grantAndAwait(10, "order-7"));

        assertThat(passing(20, turn -> call(turn, "sold"))).isEqualTo(10);
        assertThat(call(2, "sold").peekAllAndAwait().limits().get(0).granted()).isEqualTo(10);
        assertThat(thresholds()).hasSize(3);
    }

    @Test
    void oneLargeCallOrItsSettlementReachesSeveralThresholds() {
        Permit permit = call(0, "sold").cost(85).acquireAndAwait();
        await().untilAsserted(() -> assertThat(thresholds()).containsExactly(50, 80));

        permit.settle(100);
        await().untilAsserted(() -> assertThat(thresholds()).containsExactly(50, 80, 100));
    }

    @Test
    void aPauseOnOneNodeHoldsTheCallsThatWaitOnAnother() {
        CompletableFuture<Permit> waiting =
                CompletableFuture.supplyAsync(call(1, "upstream").cost(20)::acquireAndAwait, threads);
        await().pollInterval(Duration.ofMillis(5))
                .until(() ->
                        nodes.all().stream().anyMatch(node -> node.limiter().waiting("upstream") == 1));

        call(2, "upstream").pauseAndAwait(Duration.ofMillis(700));

        assertThat(waiting.join().waited()).isGreaterThan(Duration.ofSeconds(2));
    }

    @Test
    void callsOnAllNodesWaitForOneSlot() {
        AtomicInteger running = new AtomicInteger();
        together(9, turn -> {
            Permit slot = call(turn, "turns").acquireAndAwait();
            assertThat(running.incrementAndGet()).isOne();
            LockSupport.parkNanos(5_000_000);
            running.decrementAndGet();
            slot.close();
        });
    }

    /** It comes last, because it moves the nodes' time ahead of a server's. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aLateSettlementCorrectsThePeriodBefore() {
        Permit permit = call(0, "daily").cost(10).acquireAndAwait();
        nodes.advance(Duration.ofDays(1));
        call(1, "daily").acquireAndAwait();

        permit.settle(400);

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(
                                call(2, "daily").peekAllAndAwait().limits().get(0))
                        .extracting(PlanUsage.OfLimit::previousUsed, PlanUsage.OfLimit::used)
                        .containsExactly(400L, 1L));
    }
}
