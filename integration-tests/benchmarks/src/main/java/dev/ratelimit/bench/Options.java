package dev.ratelimit.bench;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What to run and for how long, from arguments of the form {@code name=value}.
 *
 * @param callers the keys of the rows with many callers; the heap row also takes ten times as many
 * @param jvmFlags for every JVM that is measured
 */
record Options(
        Set<Row> rows, Duration warmUp, Duration round, int rounds, int callers, List<String> jvmFlags, Path out) {

    private static final String USAGE = "Options, with their defaults: rows=all warmup=30 round=2 rounds=5"
            + " callers=100000 out=<target/bench>, and jvm=<flag> for each further JVM flag. Times are in seconds."
            + " Rows: all, none (only the report), or any of " + EnumSet.allOf(Row.class);

    static Options parse(String... arguments) {
        Map<String, String> values = new HashMap<>(Map.of(
                "rows",
                "all",
                "warmup",
                "30",
                "round",
                "2",
                "rounds",
                "5",
                "callers",
                "100000",
                "out",
                Jvms.target().resolve("bench").toString()));
        List<String> flags = new ArrayList<>(List.of("-Xms2g", "-Xmx2g"));
        for (String argument : arguments) {
            String[] parts = argument.split("=", 2);
            if (parts.length == 2 && parts[0].equals("jvm")) {
                flags.add(parts[1]);
            } else if (parts.length != 2 || values.replace(parts[0], parts[1].strip()) == null) {
                throw mistake("'" + argument + "' is not an option");
            }
        }
        return new Options(
                rows(requireNonNull(values.get("rows"))),
                Duration.ofSeconds(number(values, "warmup")),
                Duration.ofSeconds(number(values, "round")),
                number(values, "rounds"),
                number(values, "callers"),
                List.copyOf(flags),
                Path.of(requireNonNull(values.get("out"))).toAbsolutePath());
    }

    Options withRounds(int more) {
        return new Options(rows, warmUp, round, more, callers, jvmFlags, out);
    }

    List<Row> rowsOf(Suite suite) {
        return rows.stream().filter(row -> row.suite == suite).toList();
    }

    /** Saved with each row, so that a short run cannot pass for a full one. */
    String describe() {
        return String.format(
                Locale.ROOT,
                "warm-up %d s, %d x %d s, %s; Java %s, %d cores, %s",
                warmUp.toSeconds(),
                rounds,
                round.toSeconds(),
                String.join(" ", jvmFlags),
                System.getProperty("java.version"),
                Runtime.getRuntime().availableProcessors(),
                System.getProperty("os.arch"));
    }

    private static Set<Row> rows(String names) {
        Set<Row> rows = EnumSet.noneOf(Row.class);
        for (String name : names.toLowerCase(Locale.ROOT).split("\\s*,\\s*", -1)) {
            List<Row> named = Stream.of(Row.values())
                    .filter(row -> name.equals("all") || name.equals(row.toString()))
                    .toList();
            if (named.isEmpty() && !name.equals("none")) {
                throw mistake("'" + name + "' is not a row");
            }
            rows.addAll(named);
        }
        return rows;
    }

    private static int number(Map<String, String> values, String name) {
        String value = requireNonNull(values.get(name));
        if (!value.matches("[1-9][0-9]{0,6}")) {
            throw mistake(name + "=" + value + " is not a whole number from 1 to 9999999");
        }
        return Integer.parseInt(value);
    }

    private static IllegalArgumentException mistake(String cause) {
        return new IllegalArgumentException(cause + ". " + USAGE);
    }
}
