package dev.ratelimit.runtime.store.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.Timeouts;
import dev.ratelimit.runtime.store.cluster.TestCluster;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The store client on three real Infinispan nodes. Loads are light, so that a slow machine changes no outcome. */
class RealNodesTest {

    private static final int NODES = 3;
    private static final List<NodeStore> CLIENTS = new ArrayList<>();
    private static final List<Limiter> LIMITERS = new ArrayList<>();
    private static final ScheduledExecutorService TICKS = Executors.newSingleThreadScheduledExecutor();
    private static TestCluster cluster;

    @BeforeAll
    static void start() {
        cluster = TestCluster.start(NODES);
        for (int i = 0; i < NODES; i++) {
            NodeStore client = new NodeStore(
                    cluster.store(i),
                    cluster.store(i).topology(),
                    null,
                    cluster.clock(i),
                    Timeouts.both(Duration.ofSeconds(20)),
                    10_000,
                    new Random(i));
            TICKS.scheduleWithFixedDelay(client::tick, 0, NodeStore.TICK.toMillis(), TimeUnit.MILLISECONDS);
            CLIENTS.add(client);
            LIMITERS.add(Rules.limiter(client, cluster.clock(i), (nanos, task) -> {
                throw new AssertionError("Nothing here queues");
            }));
        }
        offer(Rules.of("warm-up", "100/s", "500/s"), 1000, 1);
    }

    @AfterAll
    static void stop() {
        TICKS.shutdownNow();
        cluster.close();
    }

    /** Sends calls at a steady pace, each to a random node, and gives the number that each node admitted. */
    private static int[] offer(Rules rules, int perSecond, int seconds) {
        Random random = new Random(1);
        int[] nodes = random.ints((long) perSecond * seconds, 0, NODES).toArray();
        List<CompletableFuture<LimitResult>> calls = new ArrayList<>();
        long start = System.nanoTime();
        for (int i = 0; i < nodes.length; i++) {
            LockSupport.parkNanos(start + i * FakeTime.SECOND / perSecond - System.nanoTime());
            calls.add(LIMITERS.get(nodes[i]).acquire(rules.call(i % 10), Origin.NOWHERE));
        }
        int[] admitted = new int[NODES];
        for (int i = 0; i < nodes.length; i++) {
            admitted[nodes[i]] += calls.get(i).join() instanceof LimitResult.Admitted ? 1 : 0;
        }
        return admitted;
    }

    private static boolean passes(int node, Rules rules) {
        return LIMITERS.get(node).acquire(rules.call(0), Origin.NOWHERE).join() instanceof LimitResult.Admitted;
    }

    @Test
    void nothingIsRefusedAtNinetyPercentOfTheLimit() {
        assertThat(IntStream.of(offer(Rules.of("ninety", "unlimited", "2000/s"), 1800, 4))
                        .sum())
                .isEqualTo(7200);
    }

    @Test
    void underOverloadEachNodeGetsAtLeastAFifth() {
        int[] admitted = offer(Rules.of("overload", "unlimited", "500/s burst 100"), 4500, 4);
        int total = IntStream.of(admitted).sum();
        assertThat(total).isGreaterThan(1500);
        assertThat(IntStream.of(admitted)).allMatch(count -> count >= total / 5);
    }

    @ParameterizedTest
    @CsvSource({"50/d, unlimited, 50", "unlimited, 50/d, 50", "1000/d, 999/d, 999"})
    void smallBucketsAreExactToTheToken(String perKey, String global, int tokens) {
        Rules rules = Rules.of((perKey + global).replace("/", "-"), perKey, global);
        List<CompletableFuture<LimitResult>> calls = IntStream.range(0, 6 * tokens)
                .mapToObj(i -> LIMITERS.get(i % NODES).acquire(rules.call(0), Origin.NOWHERE))
                .toList();
        assertThat(calls.stream().map(CompletableFuture::join).filter(LimitResult.Admitted.class::isInstance))
                .hasSize(tokens);
    }

    @ParameterizedTest
    @ValueSource(strings = {"reset", "give-back"})
    void whatOneNodeFreesIsSeenByTheOthersWithinASecond(String how) throws InterruptedException {
        Rules rules = Rules.of(how, "2/d", "unlimited");
        LimitResult.Admitted both = (LimitResult.Admitted) LIMITERS.get(0)
                .acquire(List.of(rules.request(0, 2)), Origin.NOWHERE)
                .join();
        assertThat(List.of(passes(1, rules), passes(2, rules))).containsOnly(false);

        if (how.equals("reset")) {
            CLIENTS.get(0)
                    .apply(
                            rules.policy().bucket(rules.key(0), Rules.limits("2/d"), () -> 0),
                            new Op.Reset(),
                            InProgress.NONE)
                    .join();
        } else {
            both.tickets().get(0).settle(0);
        }
        Thread.sleep(1000);
        assertThat(List.of(passes(1, rules), passes(2, rules), passes(0, rules)))
                .containsExactly(true, true, false);
    }
}
