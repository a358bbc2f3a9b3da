package dev.ratelimit.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The ratios as SVG: bars from the baseline on a logarithmic axis, with a mark at each target. */
final class Chart {
    private static final int WIDTH = 1100;
    private static final int LEFT = 560;
    private static final int AXIS = 480;
    private static final int TOP = 56;
    private static final int STEP = 26;

    private record Bar(String label, double ratio, double target, boolean missed) {}

    private final StringBuilder svg = new StringBuilder();
    private final int lowestPower;
    private final int highestPower;

    private Chart(List<Bar> bars) {
        double[] powers = bars.stream()
                .flatMap(bar -> Stream.of(bar.ratio, bar.target))
                .filter(value -> value > 0)
                .mapToDouble(Math::log10)
                .toArray();
        lowestPower = (int) Math.floor(Math.min(-1, Arrays.stream(powers).min().orElse(0)));
        highestPower = (int) Math.ceil(Math.max(1, Arrays.stream(powers).max().orElse(0)));
    }

    static String of(List<Result> results) {
        List<Bar> bars = results.stream()
                .flatMap(result -> result.ours().stream()
                        .filter(ours -> result.baseline(ours).isPresent())
                        .map(ours -> new Bar(
                                result.title(ours) + ours.side().replace(Contender.US, ""),
                                result.ratio(ours),
                                result.row().target,
                                !result.misses(ours).isEmpty())))
                .toList();
        return new Chart(bars).draw(bars);
    }

    private String draw(List<Bar> bars) {
        int bottom = TOP + STEP * bars.size();
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='13'>",
                WIDTH, bottom + 36);
        add("<rect width='%d' height='%d' fill='white'/>", WIDTH, bottom + 36);
        text(
                16,
                28,
                "start",
                "Times better than the baseline: Bucket4j or, for HTTP, no limit. A black mark is the target; an orange bar misses some part of it.");
        for (int power = lowestPower; power <= highestPower; power++) {
            double ratio = Math.pow(10, power);
            add("<path d='M%.1f %dV%d' stroke='#bbb'/>", x(ratio), TOP - 6, bottom);
            text(x(ratio), bottom + 18, "middle", Table.number(ratio));
        }
        for (int i = 0; i < bars.size(); i++) {
            bar(bars.get(i), TOP + STEP * i);
        }
        return svg + "</svg>\n";
    }

    private void bar(Bar bar, int y) {
        text(LEFT - 10, y + 13, "end", bar.label);
        add(
                "<path d='M%.1f %dH%.1f' stroke-width='16' stroke='%s'/>",
                x(1), y + 8, x(bar.ratio), bar.missed ? "#e08214" : "#2b7bba");
        if (!Double.isNaN(bar.target)) {
            add("<path d='M%.1f %dv22' stroke-width='2' stroke='black'/>", x(bar.target), y - 3);
        }
        text(WIDTH - 10, y + 13, "end", Table.number(bar.ratio));
    }

    private void text(double x, int y, String anchor, String text) {
        add(
                "<text x='%.1f' y='%d' text-anchor='%s'>%s</text>",
                x, y, anchor, text.replace("&", "&amp;").replace("<", "&lt;"));
    }

    private double x(double ratio) {
        return LEFT + AXIS * (Math.log10(ratio) - lowestPower) / (highestPower - lowestPower);
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
