package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.policy.Policy;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The requests that one policy's {@code paths} and {@code methods} cover. */
public record PathScope(Pattern paths, Set<String> methods) {

    /**
     * A pattern is taken both as the whole path and as a path under the root path, because reading it the other way
     * than the user meant would silently leave a login without its limit.
     */
    public static PathScope of(Policy policy, String rootPath) {
        String patterns = policy.paths().stream().map(PathScope::regex).collect(Collectors.joining("|"));
        return new PathScope(
                Pattern.compile("(?:" + Pattern.quote(rootPath) + ")?(?:" + patterns + ")", Pattern.DOTALL),
                policy.methods());
    }

    /** A GET method also answers HEAD. */
    public boolean matches(String method, Set<String> spellings) {
        return (methods.isEmpty() || methods.contains(method) || (method.equals("HEAD") && methods.contains("GET")))
                && spellings.stream().anyMatch(path -> paths.matcher(path).matches());
    }

    private static String regex(String pattern) {
        boolean prefix = pattern.endsWith("*");
        return Stream.of(pattern.substring(0, pattern.length() - (prefix ? 1 : 0))
                                .split("/"))
                        .filter(segment -> !segment.isEmpty())
                        .map(segment -> segment.equals("*") ? "/[^/]+" : "/" + Pattern.quote(segment))
                        .collect(Collectors.joining())
                + (prefix ? "(?:/.*)?" : "");
    }
}
