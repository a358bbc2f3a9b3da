package dev.ratelimit.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The results as Markdown. */
final class Table {
    private Table() {}

    static String of(List<Result> results) {
        StringBuilder text = new StringBuilder("""
                | Work | Side | Median (min-max) | Ratio | Target | p50, us | p99, us | Writes per decision | Writes/s | Admitted, % |
                |---|---|--:|--:|---|--:|--:|--:|--:|--:|
                """);
        Map<String, List<Row>> conditions = new LinkedHashMap<>();
        for (Result result : results) {
            String previous = "";
            for (Series series : result.series()) {
                String title = result.title(series);
                text.append(line(title.equals(previous) ? "" : title, result, series));
                previous = title;
            }
            conditions
                    .computeIfAbsent(result.conditions(), unused -> new ArrayList<>())
                    .add(result.row());
        }
        text.append("\nA ratio above 1 is better than the baseline: faster or, for heap and latency, smaller.\n\n");
        conditions.forEach((how, rows) ->
                text.append("- ").append(rows).append(": ").append(how).append('\n'));
        return text.toString();
    }

    /** To three significant digits; empty for NaN. */
    static String number(double value) {
        return Double.isNaN(value)
                ? ""
                : new DecimalFormat("#,##0.############", DecimalFormatSymbols.getInstance(Locale.ROOT))
                        .format(BigDecimal.valueOf(value).round(new MathContext(3)));
    }

    private static String line(String title, Result result, Series series) {
        boolean compared =
                series.role() == Series.Role.OURS && result.baseline(series).isPresent();
        return Stream.of(
                        title,
                        series.side() + (series.role() == Series.Role.BASELINE ? " (baseline)" : ""),
                        number(series.median()) + " " + result.row().unit + spread(series),
                        compared ? "**" + number(result.ratio(series)) + "**" : "",
                        compared || isJudgedAlone(result, series) ? verdict(result, series) : "",
                        number(series.median(Sample::p50Micros)),
                        number(series.median(Sample::p99Micros)),
                        number(series.median(Sample::writes)),
                        number(series.writesPerSecond()),
                        number(100 * series.median(Sample::admitted)))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String spread(Series series) {
        double[] sorted = series.samples().stream()
                .mapToDouble(Sample::value)
                .filter(Double::isFinite)
                .sorted()
                .toArray();
        return sorted.length < 2 ? "" : " (" + number(sorted[0]) + "-" + number(sorted[sorted.length - 1]) + ")";
    }

    private static String verdict(Result result, Series ours) {
        List<String> misses = result.misses(ours);
        String verdict = misses.isEmpty() ? "met" : "MISSED (" + String.join(", ", misses) + ")";
        if (isJudgedAlone(result, ours)) {
            return verdict;
        }
        return Double.isNaN(result.row().target) ? "" : number(result.row().target) + ": " + verdict;
    }

    /** Whether the target is a figure of its own, and not a ratio to a baseline. */
    private static boolean isJudgedAlone(Result result, Series series) {
        return result.row().suite == Suite.FREEZE && series.role() == Series.Role.OURS;
    }
}
