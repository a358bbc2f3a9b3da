package dev.ratelimit.demo;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Calls;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;

/** What a scene admitted, for each caller and in total, beside what the limits allow. */
record Result(List<Row> callers, Row total) {

    private static final String COLUMNS = "   %-9s %8s %9s %8s %6s %8s %7s  %s";

    /** The bound is empty if no single bucket holds these calls. */
    record Row(String name, Calls calls, Optional<Bound> bound) {

        boolean withinBound() {
            return bound.map(limit -> limit.tightestWindow(calls).withinBound()).orElse(true);
        }

        private String format() {
            return COLUMNS.formatted(
                    name,
                    calls.offered(),
                    calls.admitted(),
                    calls.refused(),
                    Math.round(100.0 * calls.refused() / calls.offered()) + "%",
                    calls.medianWait().toMillis() + " ms",
                    bound.map(limit -> Long.toString(limit.allowedIn(calls.span())))
                            .orElse("-"),
                    bound.map(limit -> withinBound() ? "held" : "EXCEEDED: " + limit.tightestWindow(calls))
                            .orElse("-"));
        }
    }

    static Result of(Scene scene, Example example, Calls calls) {
        List<Row> callers = scene.actors().stream()
                .map(actor -> new Row(
                        actor.name(),
                        calls.of(actor.name()),
                        actor.accounts() > 1 ? Optional.empty() : example.perKey(scene)))
                .toList();
        return new Result(callers, new Row("total", calls, example.global(scene)));
    }

    boolean withinBounds() {
        return total.withinBound() && callers.stream().allMatch(Row::withinBound);
    }

    void print(PrintStream out) {
        out.println();
        out.println(COLUMNS.formatted(
                "caller", "offered", "admitted", "refused", "lost", "wait", "bound", "in every window"));
        callers.forEach(row -> out.println(row.format()));
        out.println(total.format());
        out.println();
    }
}
