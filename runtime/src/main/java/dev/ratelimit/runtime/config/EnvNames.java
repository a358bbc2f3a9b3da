package dev.ratelimit.runtime.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Gives environment variables their property names.
 *
 * <p>An underscore may stand for a dot or a dash. SmallRye Config takes each name that the user chooses to be one word,
 * and so loses {@code my-api}. Here the fixed words of the schema mark where such a name ends. Its words are joined by
 * dashes, unless another source already spells it differently.
 */
final class EnvNames {

    /** A variable under our prefix or a near miss of it, with an optional profile. */
    private static final Pattern VARIABLE = Pattern.compile("(?i)(?:_\\w+?_)?(quarkus_rate_?limits?_.*)");

    private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{N}]+");

    /** What Kubernetes sets for each Service, after the Service's own name. */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            ".*_(?:SERVICE_HOST|SERVICE_PORT(?:_\\w+)?|PORT_[0-9]+_(?:TCP|UDP|SCTP)(?:_PROTO|_PORT|_ADDR)?)");

    private static final Pattern SERVICE_URL = Pattern.compile("(?:tcp|udp|sctp)://.*");

    private final Collection<String> names;

    /** The variables, by their {@link #flat} names. */
    private final Map<String, String> variables = new HashMap<>();

    /** Takes all property names, among which SmallRye Config lists each variable both as it is and dotted. */
    EnvNames(Collection<String> names) {
        this.names = names;
        for (String name : names) {
            Matcher variable = VARIABLE.matcher(name);
            if (variable.matches()) {
                variables.merge(flat(variable.group(1)), name, (a, b) -> a.length() <= b.length() ? a : b);
            }
        }
    }

    /** What all spellings of a name have in common: its words in lower case, joined by dashes. */
    static String flat(String name) {
        return SEPARATORS
                .matcher(name)
                .replaceAll(" ")
                .strip()
                .replace(' ', '-')
                .toLowerCase(Locale.ROOT);
    }

    static boolean isVariable(String name) {
        return VARIABLE.matcher(name).matches();
    }

    /** Whether Kubernetes would set this variable for a Service whose name starts like our prefix. */
    static boolean isServiceLink(String variable, String value) {
        return SERVICE_LINK.matcher(variable).matches()
                || (variable.endsWith("_PORT") && SERVICE_URL.matcher(value).matches());
    }

    /** The variable that sets this property. */
    Optional<String> variableOf(String name) {
        return Optional.ofNullable(variables.get(flat(name)));
    }

    /** All the names, with the dotted form of each of our variables replaced by the property that it sets. */
    Collection<String> restored() {
        if (variables.isEmpty()) {
            return names;
        }
        Map<String, String> spellings = spellings();
        Set<String> restored = new LinkedHashSet<>();
        for (String name : names) {
            boolean lost = name.startsWith("quarkus.rate") && variableOf(name).isPresent() && !isSound(name);
            restored.add(lost ? property(name, spellings).orElse(name) : name);
        }
        return restored;
    }

    /** SmallRye Config also misreads {@code TIER_1_B} as {@code tier[1]b}, and {@code __MY_API__} as {@code "my.api"}. */
    private static boolean isSound(String name) {
        return Schema.declares(name)
                && !Schema.unindexed(name).contains("[")
                && Schema.path(name).stream().limit(2).noneMatch(segment -> segment.contains("."));
    }

    /** The last segment of each path and parent path in use, by the path's flat name. */
    private Map<String, String> spellings() {
        Map<String, String> spellings = new HashMap<>();
        names.stream().filter(EnvNames::isSound).sorted().map(Schema::path).forEach(path -> {
            for (int i = 0; i < path.size(); i++) {
                spellings.putIfAbsent(flat(Schema.name(path.subList(0, i + 1))), path.get(i));
            }
        });
        return spellings;
    }

    /** Of several readings, prefers a policy that is in use, then the shortest policy name: per-key rather than key. */
    private static Optional<String> property(String dotted, Map<String, String> spellings) {
        String unindexed = Schema.unindexed(dotted);
        Comparator<List<String>> preference = Comparator.<List<String>, Boolean>comparing(
                        path -> !spellings.containsKey(flat(Schema.name(path.subList(0, 2)))))
                .thenComparing(EnvNames::namesAPlanLikeAProperty)
                .thenComparing(path -> path.get(1).length());
        return Schema.patterns().stream()
                .flatMap(pattern -> fill(pattern, flat(unindexed)).stream())
                .min(preference)
                .map(path -> spell(path, spellings, dotted) + dotted.substring(unindexed.length()));
    }

    /** Tells that {@code PRICE_PLANS_PER_KEY} is more likely of the policy price-plans than a plan called per-key. */
    private static boolean namesAPlanLikeAProperty(List<String> path) {
        return path.size() == 4 && Schema.patterns().contains(List.of(Schema.POLICIES, Schema.ANY, path.get(3)));
    }

    private static Optional<List<String>> fill(List<String> pattern, String flatName) {
        String regex = pattern.stream()
                .map(segment -> segment.equals(Schema.ANY) ? "(.+?)" : "(" + segment + ")")
                .collect(Collectors.joining("-", flat(Schema.PREFIX) + "-", ""));
        Matcher match = Pattern.compile(regex).matcher(flatName);
        return match.matches()
                ? Optional.of(IntStream.rangeClosed(1, pattern.size())
                        .mapToObj(match::group)
                        .toList())
                : Optional.empty();
    }

    /** Keeps the quotes of a variable that has them (as double underscores), or a look-up would not find it. */
    private static String spell(List<String> path, Map<String, String> spellings, String dotted) {
        StringJoiner name = new StringJoiner(".").add(Schema.PREFIX);
        for (int i = 0; i < path.size(); i++) {
            String segment = spellings.getOrDefault(flat(Schema.name(path.subList(0, i + 1))), path.get(i));
            boolean quoted = dotted.replace('.', '-').contains('"' + path.get(i) + '"');
            name.add(quoted ? '"' + segment + '"' : segment.replace('.', '-'));
        }
        return name.toString();
    }
}
