package dev.ratelimit.demo;

import dev.ratelimit.harness.Calls;
import java.io.PrintStream;

/** The demo's result: a line for each scene, printed as soon as it has been played. It fits 80 columns. */
final class Table {
    private static final String COLUMNS = "%-29s %6s %9s %8s %9s %13s%n";

    private final PrintStream out;

    Table(PrintStream out) {
        this.out = out;
    }

    void printHeader() {
        out.printf(COLUMNS, "", "Users", "Attacker", "Users", "Attacker", "Admitted");
        out.printf(COLUMNS, "Scene", "lose", "loses", "wait", "waits", "/ bound");
    }

    void print(String title, Result result) {
        out.printf(
                COLUMNS,
                title,
                lost(result.ofUsers()),
                lost(result.ofAttacker()),
                waited(result.ofUsers()),
                waited(result.ofAttacker()),
                result.againstBound());
    }

    private static String lost(Calls calls) {
        return Math.round(100.0 * calls.refused() / calls.offered()) + "%";
    }

    private static String waited(Calls calls) {
        return calls.admitted() == 0 ? "-" : calls.medianWait().toMillis() + " ms";
    }
}
