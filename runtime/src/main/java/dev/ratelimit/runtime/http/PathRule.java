package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.Given;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Guard;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One policy's {@code paths} and {@code methods}. */
record PathRule(Demand demand, Pattern paths) {

    /**
     * A pattern is taken both as the whole path and as a path under the root path, because reading it the other way
     * than the user meant would silently leave a login without its limit.
     */
    static PathRule of(Guard guard, String rootPath) {
        String patterns = guard.spec().paths().stream().map(PathRule::regex).collect(Collectors.joining("|"));
        return new PathRule(
                new Demand(guard, Given.of(guard.keyFromCode(), null), 1, Limit.FOREVER),
                Pattern.compile("(?:" + Pattern.quote(rootPath) + ")?(?:" + patterns + ")", Pattern.DOTALL));
    }

    /** A GET method also answers HEAD. */
    boolean matches(String method, Set<String> spellings) {
        Set<String> methods = demand.guard().spec().methods();
        return (methods.isEmpty() || methods.contains(method) || (method.equals("HEAD") && methods.contains("GET")))
                && spellings.stream().anyMatch(path -> paths.matcher(path).matches());
    }

    boolean needsUser() {
        return demand.guard().identifier().needsUser(demand.given().sources());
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
