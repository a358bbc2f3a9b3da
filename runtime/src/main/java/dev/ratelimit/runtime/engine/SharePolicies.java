package dev.ratelimit.runtime.engine;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.PlanSource;
import dev.ratelimit.runtime.policy.Plans;
import dev.ratelimit.runtime.policy.Policy;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Which policies use local shares. */
final class SharePolicies {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");

    private SharePolicies() {}

    static Set<String> names(Settings settings) {
        return settings.policies().values().stream()
                .filter(policy -> policy.localShares() && mayApply(policy))
                .map(Policy::name)
                .collect(Collectors.toSet());
    }

    /** Shares get half of {@code store.max-keys}. */
    static long roomForBuckets(Settings settings) {
        return names(settings).isEmpty() ? settings.maxKeys() : (settings.maxKeys() + 1) / 2;
    }

    /** One line for each policy that asks for shares. */
    static void log(Settings settings) {
        for (Policy policy : settings.policies().values()) {
            if (settings.enabled() && policy.localShares()) {
                String obstacle = settings.cluster() == null
                        ? "the nodes form no embedded cluster"
                        : ShareTerms.obstacle(policy.perKeyLimits());
                if (obstacle == null) {
                    LOG.infof(
                            "Rate limit policy '%s' uses local shares, on up to %d nodes that all do",
                            policy.name(),
                            requireNonNull(policy.perKeyLimits().withShares().shareTerms())
                                    .mostNodes());
                } else {
                    boolean plans = settings.cluster() != null && mayApply(policy);
                    LOG.infof(
                            "Rate limit policy '%s' uses no local shares%s: %s",
                            policy.name(), plans ? " except in its plans" : "", obstacle);
                }
            }
        }
    }

    /** A bean may answer with any limits. */
    private static boolean mayApply(Policy policy) {
        Plans plans = policy.plans();
        return plans.from().stream().anyMatch(source -> source.kind() == PlanSource.Kind.BEAN)
                || Stream.of(
                                List.of(policy.perKeyLimits()),
                                plans.byName().values(),
                                plans.overrides().written().values())
                        .flatMap(Collection::stream)
                        .anyMatch(limits -> ShareTerms.obstacle(limits) == null);
    }
}
