package dev.ratelimit.runtime.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations as people write them: {@code 500ms}, {@code 15 minutes}, {@code 1.5h}, {@code PT2S}. */
public final class Durations {

    static final String NUMBER = "[0-9][0-9_]*(?:\\.[0-9]+)?|\\.[0-9]+";
    public static final Duration MAX = Duration.ofDays(366);
    private static final Pattern AMOUNT_AND_UNIT = Pattern.compile("(" + NUMBER + ")?\\s*([a-zA-Z]*)");

    private Durations() {}

    /** @throws IllegalArgumentException with a message that says how to fix the text */
    public static Duration parse(String written) {
        String text = written.strip();
        Matcher matcher = AMOUNT_AND_UNIT.matcher(text);
        BigDecimal nanos;
        if (text.length() <= 40 && !text.isEmpty() && matcher.matches()) {
            BigDecimal amount = matcher.group(1) == null ? BigDecimal.ONE : number(matcher.group(1));
            nanos = amount.signum() == 0 && matcher.group(2).isEmpty()
                    ? BigDecimal.ZERO
                    : amount.multiply(
                            BigDecimal.valueOf(unit(matcher.group(2), text).toNanos()));
        } else {
            nanos = BigDecimal.valueOf(TimeUnit.NANOSECONDS.convert(iso(text)));
        }
        if (nanos.signum() < 0 || nanos.compareTo(BigDecimal.valueOf(MAX.toNanos())) > 0) {
            throw new IllegalArgumentException("'" + text + "' must be from 0 to " + MAX.toDays() + "d");
        }
        return Duration.ofNanos(nanos.longValue());
    }

    /** A point before three digits groups thousands in much of the world, so it is not guessed at. */
    static BigDecimal number(String text) {
        if (text.matches("[1-9][0-9]{0,2}\\.[0-9]{3}")) {
            throw new IllegalArgumentException("'" + text + "' may be a fraction or thousands. Write "
                    + text.replace(".", "") + " or " + text + "0");
        }
        return new BigDecimal(text.replace("_", ""));
    }

    private static Duration iso(String text) {
        try {
            return Duration.parse(text);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a duration. Write, for example, 500ms, 2s or 15m", e);
        }
    }

    private static Duration unit(String unit, String text) {
        return switch (unit.toLowerCase(Locale.ROOT)) {
            case "ms", "milli", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1);
            case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
            case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
            case "h", "hr", "hrs", "hour", "hours" -> Duration.ofHours(1);
            case "d", "day", "days" -> Duration.ofDays(1);
            case "w", "wk", "week", "weeks" -> Duration.ofDays(7);
            case "mo", "mon", "month", "months", "y", "yr", "year", "years" ->
                throw new IllegalArgumentException("months and years differ in length. Write days, such as 30d");
            case "" ->
                throw new IllegalArgumentException("'" + text + "' has no unit. Write " + text + "s or " + text + "ms");
            default ->
                throw new IllegalArgumentException("'" + unit + "' is not a unit of time. Use ms, s, m, h, d or w");
        };
    }
}
