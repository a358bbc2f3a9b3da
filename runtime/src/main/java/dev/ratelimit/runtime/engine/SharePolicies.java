package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.Plans;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.ShareMode;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Peers;
import dev.ratelimit.runtime.store.node.LocalShares;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Which policies use local shares. */
final class SharePolicies {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");

    private SharePolicies() {}

    static LocalShares.Options options(Settings settings, Peers peers) {
        Set<String> names = new HashSet<>();
        Map<Integer, Boolean> modes = new HashMap<>();
        for (Policy policy : settings.policies().values()) {
            if (mayApply(policy)) {
                names.add(policy.name());
            }
            // An operator may yet give it limits that can have shares.
            if (policy.localShares() != ShareMode.NEVER) {
                boolean always = policy.localShares() == ShareMode.ALWAYS;
                int ofPolicy = BucketRef.quotaGroup(policy.globalKey(), true);
                modes.put(BucketRef.shareGroup(BucketKey.perKey(0, 0), ofPolicy), always && policy.sharesPerKey());
                modes.put(BucketRef.shareGroup(policy.globalKey(), ofPolicy), always && policy.sharesGlobal());
            }
        }
        return new LocalShares.Options(peers, names, modes, settings.maxKeys() / 2);
    }

    /** One line for each policy with {@code local-shares=true}. */
    static void log(Settings settings) {
        for (Policy policy : settings.policies().values()) {
            if (settings.enabled() && policy.localShares() == ShareMode.ALWAYS) {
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
