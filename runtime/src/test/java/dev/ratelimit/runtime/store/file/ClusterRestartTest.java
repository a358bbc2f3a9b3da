package dev.ratelimit.runtime.store.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.store.cluster.TestCluster;
import dev.ratelimit.runtime.time.FakeTime;
import dev.ratelimit.runtime.time.SteadyClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real nodes on loopback, each with a folder. */
class ClusterRestartTest {
    private static final List<String> CALLERS =
            IntStream.range(0, 60).mapToObj(i -> "caller-" + i).toList();

    private final TestCluster ports = new TestCluster(3, 1);
    private final Map<Integer, SavingNode> running = new ConcurrentHashMap<>();

    @TempDir
    Path folders;

    @AfterEach
    void stopAll() {
        stop(running.keySet().toArray(Integer[]::new));
    }

    private SavingNode start(int node) {
        return start(node, clock -> {}, List.of(0, 1, 2), 1);
    }

    private SavingNode start(int node, Consumer<SteadyClock> setClock, List<Integer> seeds, int expected) {
        running.put(
                node,
                SavingNode.start(
                        folders.resolve("node-" + node),
                        setClock,
                        "cluster.bind-address=127.0.0.1",
                        "cluster.port=" + ports.port(node),
                        "cluster.expected-nodes=" + expected,
                        "cluster.members="
                                + seeds.stream()
                                        .map(seed -> "127.0.0.1:" + ports.port(seed))
                                        .collect(Collectors.joining(","))));
        return running.get(node);
    }

    private void stop(Integer... nodes) {
        Stream.of(nodes).forEach(node -> running.remove(node).close());
    }

    private void stopAtOnce(Integer... nodes) {
        Stream.of(nodes)
                .map(node -> CompletableFuture.runAsync(() -> stop(node), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private void awaitSettled() {
        TestCluster.await(
                "the rebalance",
                () -> running.values().stream()
                        .map(node -> node.engine().storage().savable())
                        .allMatch(buckets -> buckets.members().size() == running.size() && buckets.isSettled()));
    }

    private static void useAll(SavingNode node) {
        for (String caller : CALLERS) {
            node.use("daily", caller, 3);
            node.use("monthly", caller, 3);
        }
        node.use("total", "ann", 3);
        node.lockOut("ann");
        node.admin().byKey("daily", "bob").limit("blocked", Duration.ofHours(2));
    }

    private static void assertHasAll(SavingNode node) {
        assertThat(CALLERS.stream().map(caller -> node.left("daily", caller))).containsOnly(2L);
        assertThat(CALLERS.stream().map(caller -> node.stored("monthly", caller)))
                .containsOnly(3L);
        assertThat(node.left("total", "ann")).isEqualTo(2);
        assertThat(node.lockout("ann")).isBetween(Duration.ofMinutes(175), Duration.ofMinutes(181));
        assertThat(node.left("daily", "bob")).isZero();
    }

    @Test
    void nodesStopInAnyWayAndStartInAnotherOrderAndNumber() {
        start(0);
        start(1);
        start(2);
        awaitSettled();
        useAll(running.get(2));

        running.get(0).use("daily", "cy", 5);
        stop(1);
        awaitSettled();
        running.get(0).call("daily", "cy").resetAndAwait();
        running.get(0).use("daily", "dee", 1);
        long offset = running.get(0).engine().clock().nanos() - System.nanoTime();
        assertThat(start(1).left("daily", "cy"))
                .as("a rolling restart keeps a reset")
                .isEqualTo(5);
        assertThat(running.get(0).engine().clock().nanos() - System.nanoTime() - offset)
                .as("and the time")
                .isLessThan(FakeTime.SECOND);

        stopAtOnce(0, 1, 2);
        start(2);
        assertHasAll(start(0));

        start(1);
        stopAtOnce(2, 0);
        start(0);
        assertHasAll(start(2));

        stop(0, 1, 2);
        try (SavingNode alone = SavingNode.start(folders.resolve("node-2"))) {
            assertHasAll(alone);
            assertThat(alone.left("daily", "dee")).isEqualTo(4);
        }
    }

    @Test
    void aNodeThatStartsAloneKeepsItsBucketsWhenItsTimeJumps() {
        try (SavingNode before = SavingNode.start(folders.resolve("node-0"))) {
            useAll(before);
        }
        SavingNode behind = start(0, clock -> {}, List.of(0, 1), 1);
        behind.use("monthly", "zoe", 2);
        try (LoggedLines log = new LoggedLines()) {
            start(1, clock -> clock.catchUp(TimeUnit.DAYS.toNanos(40)), List.of(1), 1);
            TestCluster.await("the second load", () -> log.at("INFO Loaded 122").size() > 0);
        }
        SavingNode ahead = running.get(1);
        assertHasAll(behind);
        TestCluster.await("the changes", () -> ahead.left("daily", "bob") == 0);
        assertHasAll(ahead);
        ahead.awaitLeft("monthly", "zoe", 3);
    }

    @Test
    void aNodeThatWaitsForTheOthersStartsFromItsFileAndSavesWhatItAdmits() {
        Path folder = folders.resolve("node-0");
        try (SavingNode before = SavingNode.start(folder)) {
            before.use("daily", "ann", 5);
            before.use("daily", "bob", 1);
        }
        SavingNode waiting = start(0, clock -> {}, List.of(0), 2);
        assertThatThrownBy(() -> waiting.use("daily", "ann", 1)).isInstanceOf(RateLimitExceededException.class);
        waiting.use("daily", "bob", 1);
        stop(0);
        try (SavingNode after = SavingNode.start(folder)) {
            assertThat(List.of(after.left("daily", "ann"), after.left("daily", "bob")))
                    .containsExactly(0L, 3L);
        }
    }

    @Test
    void twoNodesThatStopAtOnceHandEverythingToTheThird() {
        IntStream.range(0, 3).forEach(this::start);
        awaitSettled();
        useAll(running.get(2));

        stopAtOnce(0, 1);

        assertHasAll(running.get(2));
    }

    @Test
    void whatTheFirstNodeCountsAfterARestartIsAddedToTheOthersFiles() {
        IntStream.range(0, 3).forEach(this::start);
        awaitSettled();
        CALLERS.forEach(caller -> running.get(0).use("monthly", caller, 3));
        stopAtOnce(0, 1, 2);

        SavingNode first = start(1);
        CALLERS.forEach(caller -> first.use("monthly", caller, 1));
        start(2);
        assertThatThrownBy(() -> first.left("monthly", "ann"))
                .as("while a folder is missing")
                .isInstanceOf(StoreUnavailableException.class);
        start(0);

        CALLERS.forEach(caller -> first.awaitLeft("monthly", caller, 1));
    }

    @Test
    void whatNodesAdmitInAnOutageIsAddedUpOnceThoughTheyStopBeforeItEnds() {
        for (int node = 0; node < 3; node++) {
            SavingNode cutOff = start(node, clock -> {}, List.of(node), 3);
            List.of("daily", "monthly").forEach(policy -> cutOff.use(policy, "ann", 1));
            stop(node);
        }

        for (int restart = 0; restart < 2; restart++) {
            IntStream.range(0, 3).forEach(this::start);
            running.get(0).awaitLeft("monthly", "ann", 2);
            running.get(0).awaitLeft("daily", "ann", 2);
            stopAtOnce(0, 1, 2);
        }
    }
}
