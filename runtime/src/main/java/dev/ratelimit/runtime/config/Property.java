package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Limits;
import io.smallrye.config.common.utils.StringUtil;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One property's value, whether it is written as one line, a YAML list or indexed properties.
 *
 * <p>A value that cannot be converted is reported and then read as if it were not set, so that reading goes on to find
 * the other problems.
 */
final class Property {

    private static final Pattern PADDING = Pattern.compile("^[\\h\\v]++|(?<![\\h\\v])[\\h\\v]++$");
    private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");

    private final List<String> path;
    private final Problems problems;

    /** One line, or the elements of a list, or nothing. */
    private final List<ConfigEntry> entries;

    Property(List<String> path, List<ConfigEntry> candidates, Problems problems) {
        this.path = path;
        this.problems = problems;
        this.entries = inEffect(candidates);
        for (ConfigEntry entry : entries) {
            if (!entry.expanded()) {
                reject(
                        entry,
                        "An expression in it has no value. Define what it names, or give a default: ${NAME:value}.");
            }
        }
    }

    /** A line replaces the list elements that rank below it. YAML gives each list both as a line and as elements. */
    private List<ConfigEntry> inEffect(List<ConfigEntry> candidates) {
        Map<Integer, ConfigEntry> byIndex = new TreeMap<>();
        candidates.forEach(entry -> byIndex.merge(entry.index(), entry, this::higher));
        ConfigEntry line = byIndex.remove(ConfigEntry.NOT_INDEXED);
        if (line == null) {
            return List.copyOf(byIndex.values());
        }
        List<ConfigEntry> elements = byIndex.values().stream()
                .filter(element -> element.rank() >= line.rank())
                .toList();
        if (elements.isEmpty()) {
            return List.of(line);
        }
        boolean sameSource = elements.stream().allMatch(element -> element.rank() == line.rank());
        String joined = elements.stream().map(ConfigEntry::value).collect(Collectors.joining(","));
        if (sameSource && !withoutPunctuation(joined).equals(withoutPunctuation(line.value()))) {
            reject(line, "It is also set as " + elements.get(0) + ". Write either one line or a list.");
        }
        return elements;
    }

    private static String withoutPunctuation(String text) {
        return text.replaceAll("[\\\\,\\s]", "");
    }

    private ConfigEntry higher(ConfigEntry a, ConfigEntry b) {
        if (a.rank() == b.rank() && !a.value().equals(b.value())) {
            reject(a, "It is also set as " + b + ". Remove one.");
        }
        return a.rank() >= b.rank() ? a : b;
    }

    String name() {
        return Schema.name(path);
    }

    /** Whether the property is written at all, even with no value. */
    boolean isWritten() {
        return !entries.isEmpty();
    }

    /** Whether it has a value other than its default. */
    boolean isSet() {
        return !items().isEmpty() && !String.join(",", items()).equals(Schema.defaultOf(path));
    }

    /** Reports an empty value or element, for a property where that would silently drop a limit. */
    Property notEmpty(String cure) {
        for (ConfigEntry entry : entries) {
            if (entry.expanded() && items(entry).findAny().isEmpty()) {
                reject(entry, "The value is empty. " + cure);
            }
        }
        return this;
    }

    /** The whole value, converted. */
    <T> Optional<T> optional(Function<String, T> parser) {
        String text = entries.stream()
                .map(entry -> clean(entry.value()))
                .filter(value -> !value.isEmpty())
                .collect(Collectors.joining(", "));
        return items().isEmpty() ? Optional.empty() : convert(text, parser, "");
    }

    /** The whole value or else the default, converted. */
    <T> T value(Function<String, T> parser) {
        return optional(parser).orElseGet(() -> parser.apply(Schema.defaultOf(path)));
    }

    /** The distinct items of the value or else of the default, converted. */
    <T> List<T> list(Function<String, T> parser) {
        List<String> items = items().isEmpty() ? List.of(StringUtil.split(Schema.defaultOf(path))) : items();
        return items.stream()
                .flatMap(item ->
                        convert(item, parser, items.size() > 1 ? "At '" + Problems.shortened(item) + "': " : "")
                                .stream())
                .distinct()
                .collect(Collectors.toUnmodifiableList());
    }

    Optional<Limits> limit() {
        return notEmpty("Write a limit such as 100/m, or unlimited.").optional(LimitSyntax::parse);
    }

    void reject(String causeAndCure) {
        String subject = entries.stream().map(ConfigEntry::toString).collect(Collectors.joining(", "));
        problems.add(name(), subject.length() > 400 ? entries.get(0) + ", ..." : subject, causeAndCure);
    }

    private void reject(ConfigEntry entry, String causeAndCure) {
        problems.add(name(), entry.toString(), causeAndCure);
    }

    private <T> Optional<T> convert(String text, Function<String, T> parser, String place) {
        if (!entries.stream().allMatch(ConfigEntry::expanded)) {
            return Optional.empty();
        }
        try {
            return Optional.of(parser.apply(text));
        } catch (IllegalArgumentException e) {
            reject(place + e.getMessage());
            return Optional.empty();
        }
    }

    private List<String> items() {
        return entries.stream().flatMap(Property::items).toList();
    }

    private static Stream<String> items(ConfigEntry entry) {
        Stream<String> items = entry.index() == ConfigEntry.NOT_INDEXED
                ? Stream.of(StringUtil.split(clean(entry.value())))
                : Stream.of(entry.value());
        return items.map(Property::clean).filter(item -> !item.isEmpty());
    }

    /** Drops padding, and the quotes that properties files and Docker's env files keep as part of a value. */
    private static String clean(String value) {
        String text = PADDING.matcher(value).replaceAll("");
        return QUOTED.matcher(text).matches()
                ? text.substring(1, text.length() - 1).strip()
                : text;
    }
}
