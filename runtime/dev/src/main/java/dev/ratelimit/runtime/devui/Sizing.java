package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.config.LimitSyntax;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A limit worked out from a day's traffic.
 *
 * @param size the burst, or the queue
 * @param limit as it is written in a property
 * @param overload what the offered load would do to it; null if the limit keeps up
 */
public record Sizing(
        double averagePerSecond,
        double ratePerSecond,
        long size,
        String limit,
        @Nullable Overload overload) {
    private static final BigDecimal DAY_SECONDS = BigDecimal.valueOf(86_400);

    /** With a count this large, rounding it moves the rate by half a percent at most. */
    private static final long FINE_COUNT = 100;

    /** @param seconds the burst window, or the longest wait in the queue */
    public record Form(
            @Nullable Double users,
            @Nullable Double requestsEach,
            @Nullable Double peakFactor,
            @Nullable Double seconds,
            boolean queue,
            @Nullable Double offeredPerSecond) {}

    /** @param seconds until the bucket has drained or the queue is full */
    public record Overload(double seconds, double refusedShare) {}

    static Sizing of(Form form) {
        BigDecimal daily = BigDecimal.valueOf(Inputs.within("Daily users", form.users, 1, 1e10))
                .multiply(BigDecimal.valueOf(Inputs.within("Requests each", form.requestsEach, 0.001, 1e6)));
        BigDecimal peakDaily =
                daily.multiply(BigDecimal.valueOf(Inputs.within("The peak factor", form.peakFactor, 1, 1000)));
        double seconds =
                Inputs.within(form.queue ? "The longest wait" : "The burst window", form.seconds, 0.001, 86_400);
        // From the unrounded rate.
        BigDecimal size = peakDaily.multiply(BigDecimal.valueOf(seconds)).divide(DAY_SECONDS, 0, RoundingMode.CEILING);
        String text = rate(peakDaily) + (form.queue ? " queue " : " burst ") + size;
        Limit limit = LimitSyntax.parse(text).get(0);

        Flow flow = Flow.of(limit);
        double offered =
                form.offeredPerSecond == null ? 0 : Inputs.within("The offered load", form.offeredPerSecond, 0, 1e15);
        return new Sizing(
                daily.doubleValue() / DAY_SECONDS.doubleValue(),
                flow.rate(),
                size.longValue(),
                text,
                offered > flow.rate()
                        ? new Overload(flow.secondsToOverflow(offered), 1 - flow.rate() / offered)
                        : null);
    }

    /** In the shortest period whose count is whole, or large enough to round. */
    private static String rate(BigDecimal daily) {
        for (Map.Entry<String, Integer> period :
                List.of(Map.entry("s", 86_400), Map.entry("m", 1440), Map.entry("h", 24))) {
            BigDecimal perDay = BigDecimal.valueOf(period.getValue());
            BigDecimal count = daily.divide(perDay, 0, RoundingMode.HALF_UP);
            if (count.compareTo(BigDecimal.valueOf(FINE_COUNT)) >= 0
                    || daily.remainder(perDay).signum() == 0) {
                return count + "/" + period.getKey();
            }
        }
        return daily.setScale(0, RoundingMode.CEILING) + "/d";
    }
}
