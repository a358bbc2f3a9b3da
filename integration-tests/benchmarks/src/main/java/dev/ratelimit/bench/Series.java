package dev.ratelimit.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rounds of one side in one variant of a row. */
record Series(String variant, Role role, String side, List<Sample> samples) {

    enum Role {
        OURS,
        BASELINE,
        BESIDE
    }

    double median() {
        return median(Sample::value);
    }

    /** Of the rounds that measured the figure; NaN if none did. */
    double median(ToDoubleFunction<Sample> figure) {
        double[] sorted = samples.stream()
                .mapToDouble(figure)
                .filter(value -> !Double.isNaN(value))
                .sorted()
                .toArray();
        return sorted.length == 0 ? Double.NaN : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    double writesPerSecond() {
        return median(sample -> sample.writes() * sample.value());
    }

    static Series parse(String line) {
        List<String> fields = List.of(line.split("\t", -1));
        return new Series(
                fields.get(0),
                Role.valueOf(fields.get(1)),
                fields.get(2),
                fields.stream().skip(3).map(Sample::parse).toList());
    }

    String format() {
        return Stream.concat(
                        Stream.of(variant, role.name(), side), samples.stream().map(Sample::format))
                .collect(Collectors.joining("\t"));
    }
}
