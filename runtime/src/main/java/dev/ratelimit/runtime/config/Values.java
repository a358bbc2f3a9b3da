package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.policy.ShareMode;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Readers of small values. Each throws {@link IllegalArgumentException} with a message that says how to fix the text. */
public final class Values {

    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
    private static final Pattern NAME_SEPARATORS = Pattern.compile("[-_]");

    private Values() {}

    /** Takes the words that SmallRye Config takes, but does not read every other word as false. */
    public static boolean bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "y", "on", "1" -> true;
            case "false", "no", "n", "off", "0" -> false;
            default -> throw new IllegalArgumentException("Write true or false.");
        };
    }

    static ShareMode shareMode(String text) {
        try {
            return text.equalsIgnoreCase("auto")
                    ? ShareMode.WHEN_BUSY
                    : bool(text) ? ShareMode.ALWAYS : ShareMode.NEVER;
        } catch (IllegalArgumentException neither) {
            throw new IllegalArgumentException("Write auto, true or false.", neither);
        }
    }

    public static long whole(String text, long min, long max) {
        String digits = text.replace("_", "");
        if (!digits.matches("[0-9]{1,18}") || Long.parseLong(digits) < min || Long.parseLong(digits) > max) {
            throw new IllegalArgumentException("Write a whole number from " + min + " to " + max + ".");
        }
        return Long.parseLong(digits);
    }

    static int integer(String text, int min, int max) {
        return (int) whole(text, min, max);
    }

    static String headerName(String text) {
        if (!HEADER_NAME.matcher(text).matches()) {
            throw new IllegalArgumentException("This is not a header's name. Write one name, with no space or colon.");
        }
        return text;
    }

    /** The constant of that name, whatever its letter case, dashes and underscores. */
    static <E extends Enum<E>> Optional<E> constant(Class<E> type, String text) {
        String wanted = NAME_SEPARATORS.matcher(text).replaceAll("");
        return Stream.of(type.getEnumConstants())
                .filter(constant -> constant.name().replace("_", "").equalsIgnoreCase(wanted))
                .findFirst();
    }

    public static <E extends Enum<E>> E choice(Class<E> type, String text) {
        return constant(type, text)
                .orElseThrow(() -> new IllegalArgumentException(Stream.of(type.getEnumConstants())
                        .map(constant ->
                                constant.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                        .collect(Collectors.joining(", ", "Write one of: ", "."))));
    }
}
