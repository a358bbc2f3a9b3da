package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.policy.Overrides;
import dev.ratelimit.runtime.policy.PlanSource;
import dev.ratelimit.runtime.policy.Plans;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and checks a policy's plans and overrides. */
final class PlansReader {

    private PlansReader() {}

    static Plans read(Section policy, Function<String, @Nullable String> clean, int ipv6Prefix) {
        Section plans = policy.section("plans");
        Property planFrom = policy.property("plan-from");
        Map<String, Limits> byName = new HashMap<>();
        for (String name : plans.names()) {
            Property plan = plans.property(name);
            plan.limit().ifPresent(limit -> byName.put(name, limit));
            requirePerKey(policy, plan);
        }
        List<PlanSource> from = planFrom.list(PlansReader::planSource);
        if (!from.isEmpty() && plans.names().isEmpty()) {
            requirePerKey(policy, planFrom);
        }
        for (PlanSource source : from) {
            Property plan = plans.property(source.name().toLowerCase(Locale.ROOT));
            if (source.kind() == PlanSource.Kind.ROLE && !plan.isWritten()) {
                planFrom.reject("The role " + source.name() + " picks the plan of that name, and there is none. Set "
                        + plan.name() + ", or remove the role.");
            }
        }
        return Plans.of(from, byName, Overrides.of(overrides(policy), clean, ipv6Prefix));
    }

    private static Map<String, Limits> overrides(Section policy) {
        Section overrides = policy.section("overrides");
        Map<String, Limits> byKey = new HashMap<>();
        Map<String, Property> listedIn = new HashMap<>();
        for (String label : overrides.names()) {
            Property keys =
                    overrides.section(label).property("keys").notEmpty("List the callers, or remove the override.");
            Property limit = overrides.section(label).property("limit");
            if (!keys.isWritten()) {
                limit.reject("This override names no caller. Set " + keys.name() + ".");
            } else if (!limit.isWritten()) {
                keys.reject("This override has no limit. Set " + limit.name() + ".");
            }
            Optional<Limits> limits = limit.limit();
            for (String key : keys.list(Function.identity())) {
                limits.ifPresent(found -> byKey.put(key, found));
                Property other = listedIn.put(key, keys);
                if (other != null) {
                    keys.reject(
                            "'" + Problems.shortened(key) + "' is also in " + other.name() + ". Remove it from one.");
                }
            }
        }
        return byKey;
    }

    private static void requirePerKey(Section policy, Property replacement) {
        Property perKey = policy.property("per-key");
        if (!perKey.isWritten()) {
            replacement.reject("Plans replace the per-key limit, and there is none. Set " + perKey.name()
                    + " for all other callers, if need be to unlimited or blocked.");
        }
    }

    private static PlanSource planSource(String text) {
        Tagged tagged = Tagged.of(text);
        PlanSource.Kind kind = Values.constant(PlanSource.Kind.class, tagged.tag())
                .orElseThrow(() -> new IllegalArgumentException(
                        "This cannot pick a plan. Write claim:<name>, role:<name> or bean:<identifier>."));
        return new PlanSource(kind, tagged.requireName());
    }
}
