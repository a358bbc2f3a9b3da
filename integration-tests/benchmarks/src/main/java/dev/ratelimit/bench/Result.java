package dev.ratelimit.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A finished row, and how it stands against its target. */
record Result(Row row, String conditions, List<Series> series) {

    private static final int MAX_BYTES_PER_KEY = 160;
    /** Heap counts as flat if its largest figure is within this factor of its smallest. */
    private static final double FLAT = 1.15;
    /** Store writes count as not growing if a full flood causes at most this factor of those of a slow one. */
    private static final double STEADY = 1.5;
    /** Far below the 3 s for which calls wait for a node that is only slow. */
    private static final int MAX_MILLIS_IN_A_FREEZE = 1250;

    static void save(Row row, List<Series> series, Options options) throws IOException {
        Path file = file(options.out(), row);
        Files.createDirectories(file.getParent());
        Files.write(
                file,
                Stream.concat(Stream.of(options.describe()), series.stream().map(Series::format))
                        .toList());
        System.out.println("Saved " + file);
    }

    static List<Result> loadAll(Path out) throws IOException {
        List<Result> results = new ArrayList<>();
        for (Row row : Row.values()) {
            if (Files.exists(file(out, row))) {
                List<String> lines = Files.readAllLines(file(out, row));
                results.add(new Result(
                        row,
                        lines.get(0),
                        lines.stream().skip(1).map(Series::parse).toList()));
            }
        }
        return results;
    }

    static Path file(Path out, Row row) {
        return out.resolve("rows").resolve(row + ".tsv");
    }

    List<Series> ours() {
        return series.stream().filter(each -> each.role() == Series.Role.OURS).toList();
    }

    String title(Series one) {
        return one.variant().isEmpty() ? row.title : row.title + ", " + one.variant();
    }

    Optional<Series> baseline(Series ours) {
        return other(ours, Series.Role.BASELINE);
    }

    /** Of the medians; above 1 if ours is better, which for heap and latency is smaller. NaN without a baseline. */
    double ratio(Series ours) {
        double ratio = baseline(ours)
                .map(baseline -> ours.median() / baseline.median())
                .orElse(Double.NaN);
        return row.isLessBetter() ? 1 / ratio : ratio;
    }

    /** The parts of the target that are missed. */
    List<String> misses(Series ours) {
        List<String> misses = new ArrayList<>();
        if (row == Row.LOCAL
                && series.stream()
                        .anyMatch(each -> each.side().equals(LocalSide.RESILIENCE4J.title)
                                && each.variant().equals(ours.variant())
                                && ours.median() < each.median() / 2)) {
            misses.add("under half of Resilience4j");
        }
        if (ratio(ours) < row.target) {
            misses.add("ratio");
        }
        if (row == Row.CLUSTER_KEYS
                && ours.median(Sample::p99Micros)
                        >= baseline(ours).orElseThrow().median(Sample::p99Micros)) {
            misses.add("p99 is not lower");
        }
        if (row == Row.CLUSTER_FLOOD
                && ours.writesPerSecond()
                        > STEADY * other(ours, Series.Role.BESIDE).orElseThrow().writesPerSecond()) {
            misses.add("writes grow with the flood");
        }
        if (row == Row.FREEZE && ours.samples().stream().anyMatch(round -> round.value() > MAX_MILLIS_IN_A_FREEZE)) {
            misses.add("over " + MAX_MILLIS_IN_A_FREEZE + " ms");
        }
        if (row == Row.FREEZE_LATE && ours.median() > 1) {
            misses.add("over 1%");
        }
        if (row == Row.HEAP && ours.median() > MAX_BYTES_PER_KEY) {
            misses.add("over " + MAX_BYTES_PER_KEY + " bytes");
        }
        if (row == Row.HEAP
                && ours().stream()
                        .anyMatch(each -> each.side().equals(ours.side()) && ours.median() > FLAT * each.median())) {
            misses.add("not flat");
        }
        return misses;
    }

    private Optional<Series> other(Series ours, Series.Role role) {
        return series.stream()
                .filter(each -> each.role() == role && each.variant().equals(ours.variant()))
                .findFirst();
    }
}
