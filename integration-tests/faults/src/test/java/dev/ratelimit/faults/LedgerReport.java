package dev.ratelimit.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Prints a line for each checkpoint, and a table with a row for each kind of fault. */
final class LedgerReport {

    private final Map<String, List<Ledger.Comparison>> byKind = new TreeMap<>();
    private final List<String> failures = new ArrayList<>();

    void add(int number, String kind, int nodesBefore, int nodesAfter, Duration took, LedgerCheckpoint.Result result) {
        Ledger.Comparison comparison = result.comparison();
        String line = "%3d %-21s %d -> %d nodes, %4.1f s: %5d admitted, %2d unanswered, %d lost, %d counted twice"
                .formatted(
                        number,
                        kind,
                        nodesBefore,
                        nodesAfter,
                        took.toMillis() / 1000.0,
                        comparison.admitted(),
                        comparison.unanswered(),
                        comparison.lost(),
                        comparison.countedTwice());
        if (!result.problems().isEmpty()) {
            line += ". FAILED: " + String.join("; ", result.problems());
            failures.add(line);
        }
        System.out.println(line);
        byKind.computeIfAbsent(kind, absent -> new ArrayList<>()).add(comparison);
    }

    List<String> failures() {
        return failures;
    }

    void printTable() {
        System.out.println("| Fault | Times | Calls admitted | Lost | Counted twice |");
        System.out.println("|---|--:|--:|--:|--:|");
        byKind.forEach((kind, all) -> System.out.printf(
                "| %s | %d | %,d | %,d | %,d |%n",
                kind,
                all.size(),
                sum(all, Ledger.Comparison::admitted),
                sum(all, Ledger.Comparison::lost),
                sum(all, Ledger.Comparison::countedTwice)));
    }

    private static long sum(List<Ledger.Comparison> all, ToLongFunction<Ledger.Comparison> figure) {
        return all.stream().mapToLong(figure).sum();
    }
}
