package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** The ledger test's faults. A count must be exact unless the fault tells the ledger which calls may be miscounted. */
record LedgerFaults(
        LedgerNodes nodes,
        CountsClient client,
        Ledger ledger,
        LedgerTraffic traffic,
        Random random,
        int floodAddresses) {

    private static final int RESETS = 30;

    /** Each kind, with the numbers of nodes on which it can start. */
    enum Kind {
        STOP_ONE(2, 4),
        STOP_TWO(3, 4),
        STOP_ALL(1, 4),
        KILL_ONE(2, 4),
        KILL_TWO(3, 4),
        KILL_ALL(1, 4),
        SHORT_FREEZE(2, 4),
        LONG_FREEZE(2, 4),
        SPLIT(2, 4),
        RESET(1, 4),
        RESET_WHILE_STOPPED(2, 4),
        SCALE_UP(1, 3),
        SCALE_DOWN(2, 4),
        GROW_TO_FOUR(1, 1),
        FLOOD(1, 4);

        final int minNodes;
        final int maxNodes;

        Kind(int minNodes, int maxNodes) {
            this.minNodes = minNodes;
            this.maxNodes = maxNodes;
        }
    }

    /** @param whileAway checks the counts while two nodes are stopped */
    void cause(Kind kind, Runnable whileAway) throws Exception {
        int size = nodes.indexes().size();
        letTrafficRun();
        switch (kind) {
            case STOP_ONE -> start(stop(1));
            case STOP_TWO -> {
                List<Integer> stopped = stop(2);
                whileAway.run();
                start(stopped);
            }
            case STOP_ALL -> start(stop(size));
            case KILL_ONE -> start(kill(1));
            case KILL_TWO -> start(kill(2));
            case KILL_ALL -> start(kill(size));
            case SHORT_FREEZE -> shortFreeze();
            case LONG_FREEZE -> longFreeze();
            case SPLIT -> split();
            case RESET -> reset();
            case RESET_WHILE_STOPPED -> {
                List<Integer> stopped = stop(random.nextInt(1, size));
                reset();
                start(stopped);
            }
            case SCALE_UP -> start(nodes.create(random.nextInt(1, LedgerNodes.MAX - size + 1)));
            case SCALE_DOWN -> nodes.remove(pick(random.nextInt(1, size)));
            case GROW_TO_FOUR -> start(nodes.create(3));
            case FLOOD -> client.flood(nodes.running(), floodAddresses);
        }
        nodes.awaitWhole();
        letTrafficRun();
    }

    private List<Integer> stop(int count) throws Exception {
        List<Integer> picked = pick(count);
        nodes.stop(picked);
        letTrafficRun();
        return picked;
    }

    private List<Integer> kill(int count) throws Exception {
        List<Integer> picked = pick(count);
        // Otherwise every call since the checkpoint would be in the last second, and could be lost.
        Thread.sleep(1500);
        long start = System.nanoTime();
        nodes.kill(picked);
        ledger.allowErrorsSince(start - TimeUnit.SECONDS.toNanos(1));
        letTrafficRun();
        return picked;
    }

    private void start(List<Integer> indexes) throws Exception {
        if (random.nextBoolean()) {
            nodes.start(indexes);
            return;
        }
        for (int index : shuffled(indexes)) {
            nodes.start(List.of(index));
            letTrafficRun();
        }
    }

    private void shortFreeze() throws Exception {
        Node node = anyNode();
        node.signal("STOP");
        Thread.sleep(random.nextInt(500, 2500));
        node.signal("CONT");
    }

    private void longFreeze() throws Exception {
        Node node = anyNode();
        signalAllowingErrors(node, "STOP");
        waitUntilDropped();
        signalAllowingErrors(node, "CONT");
    }

    private void signalAllowingErrors(Node node, String signal) throws Exception {
        long start = System.nanoTime();
        node.signal(signal);
        ledger.allowErrorsSince(start);
    }

    private void split() throws InterruptedException {
        Node node = anyNode();
        assertThat(client.control(node, "cut/true")).isPresent();
        waitUntilDropped();
        assertThat(client.control(node, "cut/false")).isPresent();
        // A write can be in flight when its node gives up on the owners, or when the members change. Clients see
        // neither moment.
        ledger.allowErrorsInAll(LedgerTraffic.CLIENTS);
    }

    /** A cluster drops a silent node after about five seconds. */
    private void waitUntilDropped() throws InterruptedException {
        Thread.sleep(random.nextInt(7000, 8000));
    }

    private void reset() {
        for (int i = 0; i < RESETS; i++) {
            int caller = random.nextInt(LedgerTraffic.CALLERS);
            Node node = anyNode();
            traffic.without(caller, () -> {
                await("a reset succeeds")
                        .pollDelay(Duration.ZERO)
                        .atMost(Duration.ofSeconds(30))
                        .until(() -> client.reset(node, caller));
                ledger.reset(caller);
            });
        }
    }

    private static void letTrafficRun() throws InterruptedException {
        Thread.sleep(400);
    }

    private Node anyNode() {
        return nodes.get(pick(1).get(0));
    }

    private List<Integer> pick(int count) {
        return shuffled(nodes.indexes()).subList(0, count);
    }

    private List<Integer> shuffled(List<Integer> indexes) {
        List<Integer> copy = new ArrayList<>(indexes);
        Collections.shuffle(copy, random);
        return copy;
    }
}
