package dev.ratelimit.runtime.config;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The properties under one path, such as a policy's. */
record Section(Map<List<String>, List<ConfigEntry>> entries, List<String> path, Problems problems) {

    Section section(String name) {
        return new Section(entries, child(name), problems);
    }

    Property property(String name) {
        return new Property(child(name), entries.getOrDefault(child(name), List.of()), problems);
    }

    /** The names in use directly under this path, sorted. */
    List<String> names() {
        return pathsInUse()
                .map(used -> used.get(path.size()))
                .distinct()
                .sorted()
                .toList();
    }

    /** Reports a problem of the section as a whole, and shows an entry that brought it into being. */
    void reject(String property, String causeAndCure) {
        String example = pathsInUse()
                .flatMap(used -> entries.getOrDefault(used, List.of()).stream())
                .map(ConfigEntry::toString)
                .sorted()
                .findFirst()
                .orElseThrow();
        problems.add(Schema.name(child(property)), example, causeAndCure);
    }

    private Stream<List<String>> pathsInUse() {
        return entries.keySet().stream()
                .filter(used -> used.size() > path.size()
                        && used.subList(0, path.size()).equals(path));
    }

    private List<String> child(String name) {
        return Stream.concat(path.stream(), Stream.of(name)).toList();
    }
}
