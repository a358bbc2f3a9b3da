package dev.ratelimit.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A fenced block of the README or of a page under {@code docs}, with the heading above it. */
record Block(Path page, String heading, String language, String text) {
    static final Path ROOT = Path.of("../..");
    private static final Pattern HEADING_OR_BLOCK = Pattern.compile("(?ms)^#+ ([^\\n]*)|^```(\\w*)\\n(.*?)^```");

    static List<Block> inLanguage(String language) {
        List<Block> blocks = new ArrayList<>();
        for (Path page : pages()) {
            String heading = "";
            for (Matcher next = HEADING_OR_BLOCK.matcher(read(page)); next.find(); ) {
                heading = Objects.requireNonNullElse(next.group(1), heading);
                if (language.equals(next.group(2))) {
                    blocks.add(new Block(page, heading, language, next.group(3)));
                }
            }
        }
        return blocks;
    }

    static List<Path> pages() {
        return Stream.concat(
                        Stream.of(ROOT.resolve("README.md"), ROOT.resolve("integration-tests/README.md")),
                        files(ROOT.resolve("docs"), ".md").stream())
                .toList();
    }

    static List<Path> files(Path directory, String ending) {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(file -> file.toString().endsWith(ending)).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Map<String, String> properties() {
        return text.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(line -> line.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    @Override
    public String toString() {
        return page.getFileName() + ": " + heading;
    }
}
