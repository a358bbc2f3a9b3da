package dev.ratelimit.runtime.config;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Decimal numbers as people type them in limits and durations. */
final class Numbers {

    /** Matches {@code 5}, {@code 0.5}, {@code .5} and {@code 10_000}, and captures nothing. */
    static final String DECIMAL = "(?:[0-9][0-9_]*+(?:\\.[0-9]++)?+|\\.[0-9]++)";

    private static final Pattern THOUSANDS_OR_FRACTION = Pattern.compile("[1-9][0-9]{0,2}\\.[0-9]{3}");

    private Numbers() {}

    /** Reads text that matches {@link #DECIMAL}. */
    static BigDecimal decimal(String text) {
        if (THOUSANDS_OR_FRACTION.matcher(text).matches()) {
            throw new IllegalArgumentException("The dot in " + text + " could mark thousands or a fraction. Write "
                    + text.replace(".", "") + " or " + text + "0.");
        }
        return new BigDecimal(text.replace("_", ""));
    }
}
