package dev.ratelimit.faults;

import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Compares what the nodes have stored with the ledger, and checks some lockouts, some bills and a live change. Pause the traffic first. */
record LedgerCheckpoint(LedgerNodes nodes, CountsClient client, Ledger ledger) {

    private static final int LOCKED_OUT = 20;
    private static final int BILLED = 6;
    private static final String BILL = "granted 5 then 5, overage 3, at 09:30";
    private static final long CHANGED_BURST = 77;
    private static final Duration AGREE_WITHIN = Duration.ofSeconds(15);
    private static final Duration BETWEEN_READS = Duration.ofMillis(700);

    /** @param counts empty if no node gave any */
    record Result(List<Long> counts, Ledger.Comparison comparison, List<String> problems) {}

    /** Locks some callers out, sells to some, and makes the live change. Call it again after they were lost. */
    void prepare() {
        Node node = nodes.running().get(0);
        client.lockOut(node, LOCKED_OUT);
        await("the sales succeed")
                .until(() -> IntStream.range(0, BILLED).allMatch(caller -> client.sell(node, caller)));
        await("a live change succeeds")
                .until(() -> client.control(node, "change/changed/" + CHANGED_BURST)
                        .filter(warnings -> warnings >= 0)
                        .isPresent());
    }

    /**
     * Nodes report what they admitted in an outage a moment later, and may withhold counts until then. So this reads until
     * all is well and the counts have stopped changing, or until the time is up.
     */
    Result check() {
        long deadline = System.nanoTime() + AGREE_WITHIN.toNanos();
        Result earlier = read();
        while (true) {
            LockSupport.parkNanos(BETWEEN_READS.toNanos());
            Result result = read();
            if ((result.problems().isEmpty() && result.equals(earlier)) || System.nanoTime() - deadline > 0) {
                return result;
            }
            earlier = result;
        }
    }

    private Result read() {
        List<String> problems = new ArrayList<>();
        List<Long> counts = List.of();
        for (Node node : nodes.running()) {
            Optional<List<Long>> used = client.used(node, LedgerTraffic.CALLERS);
            if (used.isEmpty()) {
                problems.add(node + " withholds the counts");
            } else if (counts.isEmpty()) {
                counts = used.get();
            } else if (!counts.equals(used.get())) {
                problems.add(node + " gives other counts than the first node");
            }
            expect(
                    (long) LOCKED_OUT,
                    client.lockedOut(node, LOCKED_OUT),
                    "the number of lockouts on " + node,
                    problems);
            expect(CHANGED_BURST, client.control(node, "burst/changed"), "the changed burst on " + node, problems);
        }
        for (int caller = 0; caller < BILLED && problems.isEmpty(); caller++) {
            expect(
                    BILL,
                    client.bill(nodes.running().get(caller % nodes.running().size()), caller),
                    "the bill of " + caller,
                    problems);
        }
        Ledger.Comparison comparison = ledger.compare(counts);
        if (!comparison.wrong().isEmpty()) {
            problems.add("%d wrong counts, such as: %s"
                    .formatted(comparison.wrong().size(), comparison.wrong().get(0)));
        }
        return new Result(counts, comparison, problems);
    }

    private static <T> void expect(T expected, Optional<T> actual, String what, List<String> problems) {
        if (!actual.equals(Optional.of(expected))) {
            problems.add("%s is %s, not %s"
                    .formatted(what, actual.map(String::valueOf).orElse("withheld"), expected));
        }
    }
}
