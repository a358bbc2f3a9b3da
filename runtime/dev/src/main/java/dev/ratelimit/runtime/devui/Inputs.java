package dev.ratelimit.runtime.devui;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Checks the numbers of a form. */
final class Inputs {
    private Inputs() {}

    /** @throws IllegalArgumentException if the field is empty or out of range */
    static double within(String field, @Nullable Double value, double least, double most) {
        if (value == null || !(value >= least && value <= most)) {
            throw new IllegalArgumentException(field + " must be a number from " + plain(least) + " to " + plain(most));
        }
        return value;
    }

    private static String plain(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }
}
