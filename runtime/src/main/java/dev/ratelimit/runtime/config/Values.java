package dev.ratelimit.runtime.config;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the simple kinds of value. Each method throws {@link IllegalArgumentException} with the cure. */
final class Values {

    private static final Pattern TOKEN = Pattern.compile("[A-Za-z0-9!#$%&'*+.^_`|~-]+");

    private Values() {}

    static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("write true or false");
        };
    }

    static long whole(String text, long min, long max) {
        String digits = text.replace("_", "");
        if (!digits.matches("[0-9]{1,18}") || Long.parseLong(digits) < min || Long.parseLong(digits) > max) {
            throw new IllegalArgumentException("write a whole number from " + min + " to " + max);
        }
        return Long.parseLong(digits);
    }

    static int percent(String text) {
        if (!text.equals("0") && !text.matches("[0-9]{1,2}\\s*%")) {
            throw new IllegalArgumentException("write a whole percentage from 0% to 99%, with its sign");
        }
        return Integer.parseInt(text.replace("%", "").strip());
    }

    /** The name of a header or an HTTP method. */
    static String token(String text) {
        if (!TOKEN.matcher(text).matches()) {
            throw new IllegalArgumentException("'" + text + "' is not an HTTP name. Separate entries with commas");
        }
        return text;
    }

    static <E extends Enum<E>> E choice(Class<E> type, String text) {
        String wanted = text.strip().replace('_', '-');
        return Stream.of(type.getEnumConstants())
                .filter(constant -> written(constant).equalsIgnoreCase(wanted))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + text.strip() + "' is unknown. Use one of "
                        + Stream.of(type.getEnumConstants())
                                .map(Values::written)
                                .toList()));
    }

    static String written(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
