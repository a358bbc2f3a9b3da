package dev.ratelimit.runtime.config;

import java.util.List;
import java.util.regex.Pattern;

/** Checks an item of {@code paths}. A pattern in another tool's syntax would match nothing, and so leave its paths without a limit. */
final class PathSyntax {

    private record Mistake(String regex, String cure) {}

    /** Colons, dollars, pluses and round brackets also occur in real paths, such as {@code /files:batch} and {@code /$metadata}. */
    private static final List<Mistake> MISTAKES = List.of(
            new Mistake(
                    "://|\\s|#",
                    "A path has no method, host, query or space. Write paths like /api/*, with commas between them,"
                            + " and any HTTP methods in the policy's methods."),
            new Mistake(
                    "^[^/]*:/",
                    "A path has no method in front. Write one like /api/*, and the HTTP method in the policy's methods."),
            new Mistake(
                    "\\.[*+?]|[\\\\\\[\\]|^]|\\(\\?|\\)[*+?]|\\$$|^~",
                    "A path is not a regular expression. The only wildcard is one *, as a whole segment or at the end."
                            + " Write a path like /api/* or /users/*/orders."),
            new Mistake(
                    "\\?",
                    "A path has no method, host, query or space. Write only the path, like /find. To count by a"
                            + " query parameter, set the policy's key to query:<name>."),
            new Mistake(
                    "(?:^|/):|[{<]",
                    "A path has no named parameters. The only wildcard is one *, as a whole segment or at the end."
                            + " Write a path like /users/*/orders."),
            new Mistake(
                    "\\*[^/]|[^/]\\*/",
                    "The only wildcard is one *, as a whole segment or at the end. Write a path like /api/* or"
                            + " /users/*/orders."));

    private PathSyntax() {}

    /** @throws IllegalArgumentException with a message that says what to write */
    static String check(String path) {
        for (Mistake mistake : MISTAKES) {
            if (Pattern.compile(mistake.regex).matcher(path).find()) {
                throw new IllegalArgumentException(mistake.cure);
            }
        }
        return path;
    }
}
