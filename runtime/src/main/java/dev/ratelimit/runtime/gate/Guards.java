package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.Identifier;
import dev.ratelimit.runtime.caller.KeyDigest;
import dev.ratelimit.runtime.caller.Resolvers;
import dev.ratelimit.runtime.config.KeySource;
import dev.ratelimit.runtime.config.Mode;
import dev.ratelimit.runtime.config.PolicyNames;
import dev.ratelimit.runtime.config.PolicySpec;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.limiter.Policy;
import dev.ratelimit.runtime.limiter.Reserve;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All the policies, and the call sites bound to them. Making it checks that each annotation can take effect. */
public final class Guards {

    private static final List<KeySource> BY_USER = List.of(new KeySource(KeySource.Kind.USER_OR_IP, ""));
    private static final List<KeySource> BY_ADDRESS = List.of(new KeySource(KeySource.Kind.IP, ""));
    private static final List<KeySource> BY_ARGUMENT = List.of(new KeySource(KeySource.Kind.ARGUMENT, ""));

    private final Map<String, Guard> byName = new TreeMap<>();
    private final Map<String, Guard> lookUp;
    private final Map<String, Site> sites = new HashMap<>();

    public Guards(Settings settings, List<SiteSpec> specs, Resolvers resolvers) {
        settings.policies().forEach((name, spec) -> byName.put(name, guard(spec, settings, specs, resolvers)));
        lookUp = new HashMap<>(byName);
        List<String> problems = new ArrayList<>();
        for (SiteSpec spec : specs) {
            List<Site.Use> uses = new ArrayList<>();
            for (SiteSpec.Use use : spec.uses()) {
                Guard guard = byName.get(use.policy());
                String problem = problem(guard, use);
                if (guard != null && problem == null) {
                    uses.add(new Site.Use(guard, sources(guard.spec(), use.keyFrom() != null), use));
                } else {
                    problems.add("@RateLimited(\"" + use.policy() + "\") on " + spec.id() + ": " + problem);
                }
            }
            sites.put(spec.id(), new Site(spec, uses));
        }
        if (!problems.isEmpty()) {
            throw new ConfigurationException("Rate limits cannot take effect:\n- " + String.join("\n- ", problems));
        }
    }

    /** In the order of their names. */
    public Collection<Guard> all() {
        return byName.values();
    }

    public Guard named(String name) {
        Guard guard = lookUp.get(name);
        if (guard == null) {
            throw new IllegalArgumentException("Rate limit policy '" + name + "': " + undefined(name));
        }
        return guard;
    }

    public Collection<Site> sites() {
        return sites.values();
    }

    public @Nullable Site site(String id) {
        return sites.get(id);
    }

    private @Nullable String problem(@Nullable Guard guard, SiteSpec.Use use) {
        if (guard == null) {
            return undefined(use.policy());
        }
        String key = PolicyNames.property(use.policy(), "key");
        boolean hasKeyFrom = use.keyFrom() != null;
        if ((hasKeyFrom || use.maxWaitNanos() != Limit.FOREVER)
                && !guard.spec().paths().isEmpty()) {
            return (hasKeyFrom ? "keyFrom" : "maxWait") + " cannot work with "
                    + PolicyNames.property(use.policy(), "paths")
                    + ", which applies before the method is known. Use two policies";
        }
        if (hasKeyFrom != sources(guard.spec(), hasKeyFrom).containsAll(BY_ARGUMENT)) {
            return hasKeyFrom
                    ? "keyFrom has no effect, because " + key + " does not include 'argument'. Add it there"
                    : key + " includes 'argument', but the annotation has no keyFrom. Add it there";
        }
        return null;
    }

    private String undefined(String name) {
        return "the policy is not defined. Add, for example, " + PolicyNames.property(name, "per-key") + "=10/s"
                + (byName.isEmpty() ? "" : ", or name one of " + byName.keySet());
    }

    private static List<KeySource> sources(PolicySpec spec, boolean hasKeyFrom) {
        if (!spec.key().isEmpty()) {
            return spec.key();
        }
        return !spec.paths().isEmpty() ? BY_ADDRESS : hasKeyFrom ? BY_ARGUMENT : BY_USER;
    }

    private static Guard guard(PolicySpec spec, Settings settings, List<SiteSpec> sites, Resolvers resolvers) {
        Policy policy = new Policy(
                spec.name(),
                KeyDigest.global(spec.name()),
                Objects.requireNonNullElse(spec.global(), Allowance.Fixed.UNLIMITED),
                spec.mode() == Mode.SHADOW,
                switch (spec.onStoreFailure()) {
                    case LOCAL -> Policy.WhenStoreFails.SHARE;
                    case ALLOW -> Policy.WhenStoreFails.ALLOW;
                    case REJECT -> Policy.WhenStoreFails.REJECT;
                },
                spec.reservePercent() == 0
                        ? null
                        : new Reserve(
                                spec.reservePercent(),
                                spec.knownAfter(),
                                Math.min(Reserve.MAX_CALLERS, settings.maxKeys())));
        boolean usedWithKeyFrom = sites.stream()
                .flatMap(site -> site.uses().stream())
                .anyMatch(use -> use.policy().equals(spec.name()) && use.keyFrom() != null);
        return new Guard(
                spec,
                policy,
                new Identifier(spec, resolvers, settings.ipv6Prefix()),
                sources(spec, usedWithKeyFrom),
                settings.enabled() && spec.mode() != Mode.DISABLED);
    }
}
