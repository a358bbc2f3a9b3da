package dev.ratelimit.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The breaks of the last release that are made on purpose, each with its upgrade step in the changelog. */
public final class IntendedBreaks {

    /** What can break. */
    public enum Kind {
        API,
        PROPERTY,
        METRIC,
        HEADER;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private record Entry(Kind kind, String change, String step) {}

    /** Both paths start at a module of {@code integration-tests}. */
    private static final Path LIST = Path.of("../compatibility/intended-breaks.txt");

    private static final Path CHANGELOG = Path.of("../../docs/changelog.md");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern STEP = Pattern.compile("(?m)^### +(.+?)\\s*$");

    private final List<Entry> entries;
    private final Set<String> steps;

    IntendedBreaks(String list, String changelog) {
        entries = list.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .map(IntendedBreaks::parse)
                .toList();
        steps = STEP.matcher(CODE_BLOCK.matcher(changelog).replaceAll(""))
                .results()
                .map(heading -> heading.group(1))
                .collect(Collectors.toSet());
    }

    /** Reads the repository's list and changelog. A changelog that is missing has no steps. */
    public static IntendedBreaks read() throws IOException {
        return new IntendedBreaks(Files.readString(LIST), Files.exists(CHANGELOG) ? Files.readString(CHANGELOG) : "");
    }

    /** The same as {@link #problems(Kind, Collection)}, where a break is a released name that is gone. */
    public List<String> problems(Kind kind, Collection<String> released, Collection<String> current) {
        return problems(
                kind, released.stream().filter(name -> !current.contains(name)).toList());
    }

    /** Says which of these breaks are not listed, and which entries of this kind have no step or match no break. */
    public List<String> problems(Kind kind, Collection<String> breaks) {
        List<Entry> listed =
                entries.stream().filter(entry -> entry.kind() == kind).toList();
        List<String> problems = new ArrayList<>();
        for (String change : breaks) {
            if (listed.stream().noneMatch(entry -> entry.change().equals(change))) {
                problems.add(
                        "This breaks the release. Undo it, or add this line to intended-breaks.txt: %s | %s | <step>"
                                .formatted(kind, change));
            }
        }
        for (Entry entry : listed) {
            if (!breaks.contains(entry.change())) {
                problems.add("This is not a break. Remove it from intended-breaks.txt: " + entry.change());
            } else if (!steps.contains(entry.step())) {
                problems.add("docs/changelog.md has no heading '### %s', which is the step for: %s"
                        .formatted(entry.step(), entry.change()));
            }
        }
        return problems;
    }

    private static Entry parse(String line) {
        List<String> fields = Stream.of(line.split("\\|", 3)).map(String::strip).toList();
        return Stream.of(Kind.values())
                .filter(kind -> fields.size() == 3 && kind.toString().equals(fields.get(0)))
                .findFirst()
                .map(kind -> new Entry(kind, fields.get(1), fields.get(2)))
                .orElseThrow(() -> new IllegalArgumentException(
                        "A line of intended-breaks.txt is 'kind | break | step', with a kind of %s, but this is not: %s"
                                .formatted(List.of(Kind.values()), line)));
    }
}
