package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.Plans;
import dev.ratelimit.runtime.policy.Policy;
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
                LOG.infof("Rate limit policy '%s' %s", policy.name(), describe(policy, settings.cluster() != null));
            }
        }
    }

    static String describe(Policy policy, boolean clustered) {
        if (!clustered) {
            return "uses no local shares: the nodes form no embedded cluster";
        }
        String global = policy.sharesGlobal()
                ? describe(policy.globalLimits())
                : "no, the policy has " + (policy.fair() ? "fair use" : "a reserve");
        return "%s local shares. For per-key: %s. For global: %s"
                .formatted(
                        mayApply(policy) ? "uses" : "uses no",
                        policy.sharesPerKey() ? describe(policy.perKeyLimits()) : "no, the policy has a lockout",
                        global);
    }

    private static String describe(Limits limits) {
        ShareTerms terms = limits.withShares().shareTerms();
        return terms == null
                ? "no, " + ShareTerms.obstacle(limits)
                : "yes, on up to " + terms.mostNodes() + " nodes that all use them";
    }

    /** A bean may answer with any limits. */
    private static boolean mayApply(Policy policy) {
        Plans plans = policy.plans();
        boolean perKey = plans.asksBean()
                || Stream.concat(Stream.of(policy.perKeyLimits()), plans.allLimits())
                        .anyMatch(limits -> ShareTerms.obstacle(limits) == null);
        return (policy.sharesPerKey() && perKey)
                || (policy.sharesGlobal() && ShareTerms.obstacle(policy.globalLimits()) == null);
    }
}
