package dev.ratelimit.runtime.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations: {@code 500ms}, {@code 1.5s}, {@code 15 minutes}, {@code 1h30m}, {@code PT2S} and {@code 0}. */
public final class Durations {

    /** The longest duration, and so the longest period of a limit. */
    public static final Duration MAX = Duration.ofDays(366);

    private static final int MAX_TEXT_LENGTH = 64;
    private static final Pattern TERM = Pattern.compile("(" + Numbers.DECIMAL + ") ?([a-z]++) ?");

    private Durations() {}

    /**
     * Reads a duration from zero to {@link #MAX}, in any letter case.
     *
     * @throws IllegalArgumentException with the cause and the cure
     */
    public static Duration parse(String written) {
        String text = Values.singleSpaced(written).toLowerCase(Locale.ROOT);
        if (text.isEmpty() || text.length() > MAX_TEXT_LENGTH) {
            throw notADuration();
        }
        if (text.matches(Numbers.DECIMAL)) {
            if (text.matches("[0.]+")) {
                return Duration.ZERO;
            }
            throw new IllegalArgumentException(
                    "The duration " + text + " has no unit. Write " + text + "ms, " + text + "s or " + text + "m.");
        }
        BigDecimal nanos = text.startsWith("p") ? isoNanos(text) : sumOfTerms(text);
        if (nanos.compareTo(BigDecimal.valueOf(MAX.toNanos())) > 0) {
            throw new IllegalArgumentException("The duration is over a year. Write at most " + MAX.toDays() + "d.");
        }
        return Duration.ofNanos(nanos.setScale(0, RoundingMode.CEILING).longValueExact());
    }

    private static BigDecimal isoNanos(String text) {
        if (text.contains("-")) {
            throw notADuration();
        }
        try {
            Duration duration = Duration.parse(text);
            return BigDecimal.valueOf(duration.toSeconds())
                    .movePointRight(9)
                    .add(BigDecimal.valueOf(duration.toNanosPart()));
        } catch (DateTimeParseException e) {
            throw notADuration();
        }
    }

    private static BigDecimal sumOfTerms(String text) {
        BigDecimal nanos = BigDecimal.ZERO;
        Matcher term = TERM.matcher(text);
        for (int at = 0; at < text.length(); at = term.end()) {
            if (!term.region(at, text.length()).lookingAt()) {
                throw notADuration();
            }
            BigDecimal unit = BigDecimal.valueOf(unit(term.group(2)).toNanos());
            nanos = nanos.add(Numbers.decimal(term.group(1)).multiply(unit));
        }
        return nanos;
    }

    private static Duration unit(String name) {
        return switch (name) {
            case "ms", "msec", "milli", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1);
            case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
            case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
            case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
            case "d", "day", "days" -> Duration.ofDays(1);
            case "w", "wk", "week", "weeks" -> Duration.ofDays(7);
            case "mo", "mon", "mth", "month", "months" ->
                throw new IllegalArgumentException("Months differ in length. Write days, such as 30d.");
            case "y", "yr", "year", "years" ->
                throw new IllegalArgumentException("Years differ in length. Write days, such as 365d.");
            default ->
                throw new IllegalArgumentException("'" + name + "' is not a unit of time. Write ms, s, m, h, d or w.");
        };
    }

    private static IllegalArgumentException notADuration() {
        return new IllegalArgumentException("This is not a duration. Write one like 500ms, 2s, 15m or 1d.");
    }
}
