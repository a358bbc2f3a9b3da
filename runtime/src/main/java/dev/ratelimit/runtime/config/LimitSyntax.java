package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Limits;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a line of limits, such as {@code 10/s burst 50, 10000/d}, or {@code unlimited} or {@code blocked}. */
public final class LimitSyntax {

    /** The longest line. */
    public static final int MAX_TEXT_LENGTH = 1000;

    /** A comma ends a limit, unless one of that limit's options follows it. */
    private static final Pattern COMMA_BEFORE_OPTION = Pattern.compile("(?i) ?, ?(?=burst|queue)");

    /** A comma between digits, where the digits on one side cannot be a limit: {@code 1,000/s}, {@code burst 1,000}. */
    private static final Pattern COMMA_IN_NUMBER =
            Pattern.compile("(?i)(?:^|[,/]|per) ?[0-9]++,[0-9]|[0-9],[0-9]++ ?(?:$|,|burst|queue|m?s\\b)|[0-9],0[0-9]");

    private LimitSyntax() {}

    /**
     * Reads a line in any letter case and spacing.
     *
     * @throws IllegalArgumentException with the cause and the cure
     */
    public static Allowance parse(String written) {
        if (written.length() > MAX_TEXT_LENGTH) {
            throw new IllegalArgumentException(
                    "The line is too long. Write at most " + MAX_TEXT_LENGTH + " characters.");
        }
        String line = Values.singleSpaced(written);
        if (COMMA_IN_NUMBER.matcher(line).find()) {
            throw new IllegalArgumentException("A comma separates limits, so it cannot stand inside a number."
                    + " Write 1000 or 1_000 for a thousand, and 0.5 for a half.");
        }
        List<String> parts = Stream.of(
                        COMMA_BEFORE_OPTION.matcher(line).replaceAll(" ").split(",", -1))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
        if (parts.isEmpty()) {
            throw new IllegalArgumentException("There is no limit here. Write one like 100/m, or unlimited.");
        }
        if (parts.size() > Limits.MAX) {
            throw new IllegalArgumentException(
                    "There are " + parts.size() + " limits. Write at most " + Limits.MAX + ".");
        }
        for (String part : parts) {
            Optional<Allowance.Fixed> fixed = Values.constant(Allowance.Fixed.class, part);
            if (fixed.isPresent()) {
                if (parts.size() > 1) {
                    throw new IllegalArgumentException(
                            "'" + part + "' cannot be combined with a limit. Write it alone, or remove it.");
                }
                return fixed.get();
            }
        }
        return new Allowance.Limited(
                Limits.of(parts.stream().map(LimitText::parse).toList()));
    }
}
