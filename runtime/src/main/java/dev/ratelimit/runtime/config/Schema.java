package dev.ratelimit.runtime.config;

import io.smallrye.config.ConfigMappings.ConfigClass;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The properties that {@link RateLimitConfig} declares. A <em>path</em> is the unquoted segments of a name after the
 * prefix, without an index; a <em>pattern</em> is a path with {@link #ANY} where the user chooses a name.
 */
final class Schema {

    static final String PREFIX = "quarkus.rate-limit";
    static final String POLICIES = "policies";
    static final String ANY = "*";

    private static final Pattern SEGMENT = Pattern.compile("\"([^\"]*)\"|[^.]+");
    private static final Pattern INDEX = Pattern.compile("\\[([0-9]{1,9}|\\*)]$");

    /** Each pattern with its default, which is empty if it has none. */
    private static final Map<List<String>, String> DEFAULTS = declared();

    private Schema() {}

    private static Map<List<String>, String> declared() {
        Map<List<String>, String> defaults = new LinkedHashMap<>();
        new TreeMap<>(ConfigClass.configClass(RateLimitConfig.class).getProperties())
                .forEach((name, value) -> defaults.putIfAbsent(path(name), Objects.toString(value, "")));
        return Collections.unmodifiableMap(defaults);
    }

    static Set<List<String>> patterns() {
        return DEFAULTS.keySet();
    }

    static boolean declares(String name) {
        return name.startsWith(PREFIX + ".") && patternOf(path(name)).isPresent();
    }

    static String defaultOf(List<String> path) {
        return patternOf(path).map(DEFAULTS::get).orElseThrow();
    }

    private static Optional<List<String>> patternOf(List<String> path) {
        return patterns().stream()
                .filter(pattern -> pattern.size() == path.size()
                        && IntStream.range(0, path.size())
                                .allMatch(i -> pattern.get(i).equals(ANY)
                                        || pattern.get(i).equals(path.get(i))))
                .findFirst();
    }

    /** The path of a name that starts with the prefix. */
    static List<String> path(String name) {
        return segments(name.substring(PREFIX.length()));
    }

    static List<String> segments(String text) {
        return SEGMENT.matcher(unindexed(text))
                .results()
                .map(segment -> segment.group(1) != null ? segment.group(1) : segment.group())
                .toList();
    }

    static String unindexed(String name) {
        return INDEX.matcher(name).replaceFirst("");
    }

    static String name(List<String> path) {
        return path.stream().map(Schema::quoted).collect(Collectors.joining(".", PREFIX + ".", ""));
    }

    static String quoted(String segment) {
        return segment.contains(".") ? '"' + segment + '"' : segment;
    }
}
