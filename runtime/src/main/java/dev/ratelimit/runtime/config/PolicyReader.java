package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Allowance;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads and checks one policy. */
record PolicyReader(String name, RateLimitConfig.PolicyConfig config, Section section) {

    private enum Count {
        ALL,
        FAILURES
    }

    PolicySpec read() {
        PolicySpec policy = new PolicySpec(
                name,
                config.perKey().map(parts -> section.limits("per-key", parts)).orElse(null),
                config.global().map(parts -> section.limits("global", parts)).orElse(null),
                section.each("key", config.key(), KeySource::parse),
                section.read("normalize-key", config.normalizeKey(), Values::flag, false),
                plans(),
                section.read("exempt", config.exempt().orElse(List.of()), Exempt::parse, Exempt.parse(List.of())),
                section.each("paths", config.paths(), PolicyReader::path),
                Set.copyOf(section.each(
                        "methods", config.methods(), text -> Values.token(text).toUpperCase(Locale.ROOT))),
                choice("count", config.count(), Count.ALL) == Count.FAILURES,
                Set.copyOf(section.each("failure-statuses", Optional.of(config.failureStatuses()), text ->
                        (int) Values.whole(text, 100, 599))),
                section.read("reserve", config.reserve(), Values::percent, 0),
                section.read("known-after", config.knownAfter(), Durations::parse, Duration.ZERO),
                choice("mode", config.mode(), Mode.ENFORCE),
                section.number("status", config.status(), 400, 599),
                section.read("headers", config.headers(), PolicyReader::styles, Set.of()),
                choice("on-store-failure", config.onStoreFailure(), OnStoreFailure.LOCAL));
        check(policy);
        return policy;
    }

    private void check(PolicySpec policy) {
        if (!PolicyNames.isValid(name)) {
            section.problems()
                    .add(PolicyNames.property(name, "*")
                            + ": name a policy with up to 64 lower-case letters, digits and dashes");
        }
        boolean hasPlans = config.planFrom().isPresent() || !config.plans().isEmpty();
        if (policy.perKey() == null && hasPlans) {
            section.missing("per-key", "it is the limit of callers who have no plan, or an unknown one");
        } else if (policy.perKey() == null && policy.global() == null) {
            section.missing("per-key", "a policy needs per-key, global or both, such as 10/s");
        }
        if (policy.reservePercent() > 0 && policy.global() == null) {
            section.problem("reserve", config.reserve(), "it is a part of the global burst. Set global too");
        }
        if (config.methods().isPresent() && config.paths().isEmpty()) {
            section.problem("methods", config.methods().get(), "it only narrows paths. Set paths too");
        }
        if (!policy.paths().isEmpty() && policy.key().stream().anyMatch(key -> key.kind() == KeySource.Kind.ARGUMENT)) {
            section.problem(
                    "key", config.key().orElseThrow(), "paths applies before there are arguments. Use two policies");
        }
    }

    private Plans plans() {
        List<PlanSource> from = section.each("plan-from", config.planFrom(), PlanSource::parse);
        Map<String, Allowance> byName = new HashMap<>();
        config.plans().forEach((plan, parts) -> {
            Allowance limits = section.limits("plans." + plan, parts);
            Allowance other = byName.put(plan.toLowerCase(Locale.ROOT), limits);
            if (other != null && !other.equals(limits)) {
                section.problem("plans." + plan, parts, "another plan differs from it only in letter case. Keep one");
            }
        });
        for (PlanSource source : from) {
            String plan = source.name().toLowerCase(Locale.ROOT);
            if (source.kind() == PlanSource.Kind.ROLE && !byName.containsKey(plan)) {
                section.missing("plans." + plan, "plan-from has role:" + source.name() + ", which picks that plan");
            }
        }
        Map<String, Allowance> overrides = new HashMap<>();
        config.overrides()
                .forEach((label, override) -> override(section.sub("overrides." + label), override, overrides));
        return new Plans(from, byName, overrides);
    }

    private static void override(Section section, RateLimitConfig.OverrideConfig config, Map<String, Allowance> all) {
        if (config.keys().isEmpty() || config.limit().isEmpty()) {
            section.missing(config.keys().isEmpty() ? "keys" : "limit", "an override needs both keys and limit");
            return;
        }
        Allowance limits = section.limits("limit", config.limit().get());
        for (String key : section.each("keys", config.keys(), Function.identity())) {
            if (all.put(key, limits) != null) {
                section.problem("keys", config.keys().get(), "'" + key + "' is named twice. Name it in one override");
            }
        }
    }

    private <E extends Enum<E>> E choice(String leaf, String value, E standIn) {
        return section.read(leaf, value, text -> Values.choice(standIn.getDeclaringClass(), text), standIn);
    }

    private static String path(String pattern) {
        if (!pattern.matches("(?:\\*/)?(?:[^*\\s?{}]|/\\*(?=/))*\\*?")) {
            throw new IllegalArgumentException("'" + pattern + "' is not a path pattern."
                    + " Write * for one whole segment or at the end, as in /users/*/orders or /api/*");
        }
        return pattern;
    }

    private static Set<QuotaStyle> styles(List<String> entries) {
        Set<QuotaStyle> styles = EnumSet.noneOf(QuotaStyle.class);
        if (entries.size() != 1 || !entries.get(0).equalsIgnoreCase("none")) {
            entries.forEach(entry -> styles.add(Values.choice(QuotaStyle.class, entry)));
        }
        return styles;
    }
}
