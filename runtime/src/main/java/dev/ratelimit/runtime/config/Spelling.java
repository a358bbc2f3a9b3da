package dev.ratelimit.runtime.config;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Says what to write in place of an unknown property. */
final class Spelling {

    private static final int MAX_EDITS = 3;
    private static final int MAX_SEGMENTS = 12;
    private static final int MAX_LENGTH = 200;

    private Spelling() {}

    /** The cure for the unknown path, in the form of a variable if the user wrote one. */
    static String cure(List<String> written, boolean variable) {
        return nearest(written)
                .map(Schema::name)
                .map(name -> variable ? EnvNames.flat(name).replace('-', '_').toUpperCase(Locale.ROOT) : name)
                .map(name -> "Did you mean " + name + "?")
                .orElseGet(() -> choices(written));
    }

    private static Optional<List<String>> nearest(List<String> written) {
        String flat = flat(written);
        if (written.size() > MAX_SEGMENTS || flat.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        record Guess(List<String> path, int edits) {}
        List<String> withPolicies =
                Stream.concat(Stream.of(Schema.POLICIES), written.stream()).toList();
        return Schema.patterns().stream()
                .flatMap(pattern -> fillings(pattern, written, 0))
                .map(path ->
                        new Guess(path, flat(path).equals(flat(withPolicies)) ? MAX_EDITS : edits(flat, flat(path))))
                .filter(guess -> guess.edits() <= allowedEdits(written, guess.path()))
                .min(Comparator.comparingInt(Guess::edits)
                        .thenComparingInt(guess -> guess.path().size() < 2
                                ? 0
                                : guess.path().get(1).length()))
                .map(Guess::path);
    }

    /** Three edits turn almost any short word into another, so the last word gets fewer. */
    private static int allowedEdits(List<String> written, List<String> guess) {
        boolean sameLastWord =
                !written.isEmpty() && written.get(written.size() - 1).equals(guess.get(guess.size() - 1));
        return sameLastWord ? MAX_EDITS : MAX_EDITS - 1;
    }

    /** The pattern with each free name taken from a run of the written segments, in every way. */
    private static Stream<List<String>> fillings(List<String> pattern, List<String> written, int from) {
        int free = pattern.indexOf(Schema.ANY);
        if (free < 0) {
            return Stream.of(pattern);
        }
        List<List<String>> paths = new ArrayList<>();
        for (int start = from; start < written.size(); start++) {
            for (int end = start + 1; end <= written.size(); end++) {
                List<String> filled = new ArrayList<>(pattern);
                filled.set(free, String.join("-", written.subList(start, end)));
                fillings(filled, written, end).forEach(paths::add);
            }
        }
        return paths.stream();
    }

    private static String choices(List<String> written) {
        boolean ofPolicy = !written.isEmpty() && written.get(0).equals(Schema.POLICIES);
        return Schema.patterns().stream()
                .filter(pattern -> pattern.get(0).equals(Schema.POLICIES) == ofPolicy)
                .map(pattern -> String.join(".", pattern.subList(ofPolicy ? 2 : 0, pattern.size())))
                .map(name -> name.replace(Schema.ANY, "<name>"))
                .collect(Collectors.joining(
                        ", ",
                        "Remove it, or write " + Schema.PREFIX + (ofPolicy ? ".policies.<name>." : ".")
                                + " and one of: ",
                        ofPolicy ? ". A burst or queue is part of its limit: per-key=10/s burst 50." : "."));
    }

    private static String flat(List<String> path) {
        return EnvNames.flat(String.join("-", path));
    }

    /** The Levenshtein distance. */
    private static int edits(String a, String b) {
        int[] row = IntStream.rangeClosed(0, b.length()).toArray();
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
