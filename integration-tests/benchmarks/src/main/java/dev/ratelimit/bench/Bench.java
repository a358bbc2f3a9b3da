package dev.ratelimit.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs the chosen rows, each suite of them in a JVM of its own, and then reports every row that has been saved. */
public final class Bench {
    private Bench() {}

    public static void main(String[] arguments) throws Exception {
        Options options;
        try {
            options = Options.parse(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println(e.getMessage());
            System.exit(2);
            return;
        }
        Jvms.endChildrenOnExit();
        List<Suite> failed = new ArrayList<>();
        for (Suite suite : Suite.values()) {
            if (!options.rowsOf(suite).isEmpty() && !run(suite, options, arguments)) {
                failed.add(suite);
            }
        }
        List<Result> results = Result.loadAll(options.out());
        String table = Table.of(results);
        Path report = Files.writeString(Files.createDirectories(options.out()).resolve("results.md"), table);
        Path chart = Files.writeString(options.out().resolve("results.svg"), Chart.of(results));
        System.out.printf("%n%s%nWrote %s and %s%n", table, report, chart);
        if (!failed.isEmpty()) {
            System.err.println("These suites failed, and their unfinished rows are left out: " + failed);
            System.exit(1);
        }
    }

    private static boolean run(Suite suite, Options options, String[] arguments)
            throws IOException, InterruptedException {
        for (Row row : options.rowsOf(suite)) {
            Files.deleteIfExists(Result.file(options.out(), row));
        }
        List<String> flags = new ArrayList<>(options.jvmFlags());
        if (suite == Suite.HEAP) {
            // After a full collection, this collector then counts live objects and nothing else.
            flags.addAll(List.of("-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UseTLAB"));
        }
        List<String> forwarded =
                Stream.concat(Stream.of(suite.name()), Stream.of(arguments)).toList();
        long start = System.nanoTime();
        int status =
                Jvms.java(flags, Suite.class, forwarded).inheritIO().start().waitFor();
        System.out.printf(
                "%s took %d s%n", options.rowsOf(suite), TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start));
        return status == 0;
    }
}
