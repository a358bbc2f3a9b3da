package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Allowance;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Reads the properties under one prefix. A bad value is noted with its property, and a stand-in lets reading go on. */
record Section(String prefix, List<String> problems) {

    Section sub(String name) {
        return new Section(prefix + name + ".", problems);
    }

    <T> T read(String leaf, String value, Function<String, T> parse, T standIn) {
        try {
            return parse.apply(value.strip());
        } catch (IllegalArgumentException e) {
            problem(leaf, value, String.valueOf(e.getMessage()));
            return standIn;
        }
    }

    /** Reads a list as a whole. */
    <T> T read(String leaf, List<String> values, Function<List<String>, T> parse, T standIn) {
        List<String> entries = values.stream()
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
        return read(leaf, String.join(",", values), ignored -> parse.apply(entries), standIn);
    }

    <T> List<T> each(String leaf, Optional<List<String>> values, Function<String, T> parse) {
        return read(
                leaf,
                values.orElse(List.of()),
                entries -> entries.stream().map(parse).toList(),
                List.of());
    }

    /** The configuration splits a line at its commas, so it is joined again. */
    Allowance limits(String leaf, List<String> parts) {
        return read(leaf, String.join(",", parts), LimitSyntax::parse, Allowance.Fixed.BLOCKED);
    }

    int number(String leaf, String value, int min, int max) {
        return read(leaf, value, text -> (int) Values.whole(text, min, max), min);
    }

    void problem(String leaf, Object value, String cure) {
        String shown = value instanceof Collection<?> all
                ? all.stream().map(String::valueOf).collect(Collectors.joining(","))
                : value.toString();
        problems.add(prefix + leaf + "=" + shown + ": " + cure);
    }

    void missing(String leaf, String cure) {
        problems.add(prefix + leaf + " is not set: " + cure);
    }
}
