package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.ScalingCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Starts and ends the ledger test's nodes. A node that restarts keeps its spec, and so its folder. */
final class LedgerNodes {
    static final int MAX = 4;

    /** After this long, {@link Node#stop} kills the node. */
    private static final Duration STOP_WITHIN = Duration.ofSeconds(15);

    private interface Action {
        void applyTo(Node node) throws InterruptedException;
    }

    private final Map<Integer, NodeSpec> specs = new HashMap<>();
    private final ScalingCluster cluster;
    private final CountsClient client;
    private final Supplier<NodeSpec> newSpec;

    /** @param newSpec gives the spec of each node that is added. It alone decides the kind of store */
    LedgerNodes(ScalingCluster cluster, CountsClient client, Supplier<NodeSpec> newSpec) {
        this.cluster = cluster;
        this.client = client;
        this.newSpec = newSpec;
    }

    List<Integer> indexes() {
        return cluster.running();
    }

    Node get(int index) {
        return cluster.node(index).orElseThrow(() -> new AssertionError("Node " + (index + 1) + " has ended"));
    }

    List<Node> running() {
        return indexes().stream().map(this::get).toList();
    }

    /** Makes up nodes that have never run, and returns their indexes for {@link #start}. */
    List<Integer> create(int count) {
        List<Integer> free = IntStream.range(0, MAX)
                .filter(index -> !specs.containsKey(index))
                .limit(count)
                .boxed()
                .toList();
        free.forEach(index -> specs.put(index, newSpec.get()));
        return free;
    }

    /** Starts these nodes together, and returns when they take requests. */
    void start(List<Integer> indexes) throws IOException {
        for (int index : indexes) {
            cluster.start(index, specs.get(index));
        }
        waitUntil(
                "the nodes take requests",
                () -> indexes.stream()
                        .allMatch(index -> client.control(get(index), "nodes").isPresent()));
    }

    void stop(List<Integer> indexes) throws Exception {
        long start = System.nanoTime();
        atOnce(indexes, Node::stop);
        assertThat(Duration.ofNanos(System.nanoTime() - start))
                .as("the time that a clean stop took")
                .isLessThan(STOP_WITHIN);
    }

    void kill(List<Integer> indexes) throws Exception {
        atOnce(indexes, Node::kill);
    }

    /** Stops these nodes, which never return. */
    void remove(List<Integer> indexes) throws Exception {
        stop(indexes);
        indexes.forEach(specs::remove);
    }

    void awaitWhole() {
        Optional<Long> all = Optional.of((long) specs.size());
        waitUntil(
                "the nodes see each other",
                () -> specs.keySet().stream()
                        .allMatch(index -> client.control(get(index), "nodes").equals(all)));
    }

    private static void waitUntil(String what, Callable<Boolean> condition) {
        await(what).pollInSameThread().atMost(Duration.ofMinutes(1)).until(condition);
    }

    /** Each node has a thread, and all wait at a barrier, so that the signals go out within a few milliseconds. */
    private void atOnce(List<Integer> indexes, Action action) throws Exception {
        CyclicBarrier ready = new CyclicBarrier(indexes.size());
        List<FutureTask<Void>> tasks = new ArrayList<>();
        for (Node node : indexes.stream().map(this::get).toList()) {
            FutureTask<Void> task = new FutureTask<>(() -> {
                ready.await();
                action.applyTo(node);
                return null;
            });
            tasks.add(task);
            new Thread(task).start();
        }
        for (FutureTask<Void> task : tasks) {
            task.get(1, TimeUnit.MINUTES);
        }
    }
}
