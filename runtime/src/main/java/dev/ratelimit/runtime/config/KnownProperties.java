package dev.ratelimit.runtime.config;

import io.smallrye.config.ConfigMappings;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.SmallRyeConfig;
import io.smallrye.config.common.utils.StringUtil;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The names of our properties, taken from the mapping, and what can be told about a name that is not one of them. */
final class KnownProperties {

    /** How a variable under our prefix is listed: in lower case, with a dot for each underscore. */
    static final String ENVIRONMENT_PREFIX = "quarkus.rate.limit.";

    /** Without the prefix, with {@code *} for a name of the user's choice. Fixed endings come first. */
    static final List<String> NAMES =
            ConfigMappings.getProperties(ConfigMappings.ConfigClass.configClass(RateLimitConfig.class))
                    .keySet()
                    .stream()
                    .map(name -> name.substring(PolicyNames.PREFIX.length()).replace("[*]", ""))
                    .distinct()
                    .sorted(Comparator.comparing((String name) -> name.endsWith("*"))
                            .thenComparing(name -> -name.length())
                            .thenComparing(Comparator.naturalOrder()))
                    .toList();

    private static final String INDEX = "(\\[[0-9]+])?";
    private static final Pattern EXACT = Pattern.compile(NAMES.stream()
            .map(name -> name.replace(".", "\\.").replace("*", "(?:\"[^\"]+\"|[^.]+)"))
            .collect(Collectors.joining("|", "(?:", ")" + INDEX)));
    private static final Pattern LIMITS = Pattern.compile("policies\\..*\\.(per-key|global)");
    /** What Kubernetes sets in every pod if a service's name starts with quarkus-rate-limit. */
    private static final Pattern SERVICE_LINK = Pattern.compile(
            "(?!policies|cluster\\.port$)(.*\\.)?(service\\.host|service\\.port.*|port|port\\.[0-9]+\\.(tcp|udp).*)");

    private KnownProperties() {}

    /** The property that a variable means, given its listed name. Words that make a user's name are joined by dashes. */
    static Optional<String> ofVariable(String listed) {
        String rest = listed.substring(ENVIRONMENT_PREFIX.length());
        for (String name : NAMES) {
            Matcher matcher = Pattern.compile(name.replaceAll("[.-]", "\\\\.").replace("*", "([a-z0-9.]+?)") + INDEX)
                    .matcher(rest);
            if (matcher.matches()) {
                String property = name;
                for (int i = 1; i < matcher.groupCount(); i++) {
                    property = property.replaceFirst("\\*", matcher.group(i).replace('.', '-'));
                }
                String index = matcher.group(matcher.groupCount());
                return Optional.of(PolicyNames.PREFIX + property + Objects.requireNonNullElse(index, ""));
            }
        }
        return Optional.empty();
    }

    static List<String> problemsIn(SmallRyeConfig config) {
        Set<String> problems = new TreeSet<>();
        for (String name : config.getPropertyNames()) {
            String lower = name.toLowerCase(Locale.ROOT);
            if (name.startsWith("QUARKUS_") || !lower.matches("quarkus\\.rate.?limit(s|er|ing)?\\..*")) {
                continue;
            }
            String rest = name.substring(lower.indexOf('.', lower.indexOf("limit")) + 1);
            ConfigValue value = config.getConfigValue(name);
            boolean variable = String.valueOf(value.getSourceName()).startsWith("EnvConfigSource");
            String shown =
                    (variable
                                    ? StringUtil.replaceNonAlphanumericByUnderscores(name)
                                            .toUpperCase(Locale.ROOT)
                                    : name) + "=" + Objects.requireNonNullElse(value.getValue(), "");
            if (!name.startsWith(PolicyNames.PREFIX) || !EXACT.matcher(rest).matches()) {
                if (!rest.contains("*")
                        && !(variable && SERVICE_LINK.matcher(rest).matches())) {
                    problems.add(shown + ": there is no such property. Did you mean " + nearest(rest) + "?");
                }
            } else if (LIMITS.matcher(rest).matches() && "".equals(value.getValue())) {
                problems.add(shown + ": the value is empty. To set no limit, write 'unlimited'");
            }
        }
        return List.copyOf(problems);
    }

    /** The known name that shares the most pairs of letters with this one, for the same policy. */
    private static String nearest(String rest) {
        String[] segments = rest.split("\\.", -1);
        String policy = segments.length > 2 ? segments[1] : segments[0];
        Set<String> typed = pairs(rest);
        Function<String, Double> likeness = name -> {
            Set<String> known = pairs(name);
            double shared = (double) known.stream().filter(typed::contains).count();
            return shared / (known.size() + typed.size());
        };
        return PolicyNames.PREFIX
                + NAMES.stream()
                        .map(name -> name.replaceFirst("\\*", Matcher.quoteReplacement(policy))
                                .replace("*", "<name>"))
                        .max(Comparator.comparing(likeness))
                        .orElseThrow();
    }

    private static Set<String> pairs(String name) {
        String letters = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
        return IntStream.range(1, letters.length())
                .mapToObj(i -> letters.substring(i - 1, i + 1))
                .collect(Collectors.toSet());
    }
}
