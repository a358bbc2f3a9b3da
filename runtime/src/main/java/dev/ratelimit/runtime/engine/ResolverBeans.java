package dev.ratelimit.runtime.engine;

import dev.ratelimit.KeyResolver;
import dev.ratelimit.PlanResolver;
import dev.ratelimit.runtime.caller.Resolvers;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.PlanSource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyNames;
import io.quarkus.runtime.configuration.ConfigurationException;
import jakarta.enterprise.inject.Instance;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the beans that the policies name. */
final class ResolverBeans {

    private final List<String> problems = new ArrayList<>();

    private ResolverBeans() {}

    static Resolvers find(Settings settings, Instance<KeyResolver> keyBeans, Instance<PlanResolver> planBeans) {
        ResolverBeans finder = new ResolverBeans();
        Map<String, KeyResolver> keys = new HashMap<>();
        Map<String, PlanResolver> plans = new HashMap<>();
        for (Policy policy : settings.policies().values()) {
            for (KeySource source : policy.key()) {
                if (source.kind() == KeySource.Kind.BEAN) {
                    String property = PolicyNames.property(policy.name(), "key");
                    finder.add(keys, keyBeans, KeyResolver.class, property, source.name());
                }
            }
            for (PlanSource source : policy.plans().from()) {
                if (source.kind() == PlanSource.Kind.BEAN) {
                    String property = PolicyNames.property(policy.name(), "plan-from");
                    finder.add(plans, planBeans, PlanResolver.class, property, source.name());
                }
            }
        }
        if (!finder.problems.isEmpty()) {
            throw new ConfigurationException(String.join("\n", finder.problems));
        }
        return new Resolvers(keys, plans, settings.storeTimeout());
    }

    private <T> void add(Map<String, T> found, Instance<T> beans, Class<T> type, String property, String name) {
        Instance<T> bean = beans.select(io.smallrye.common.annotation.Identifier.Literal.of(name));
        if (bean.isResolvable()) {
            found.computeIfAbsent(name, absent -> bean.get());
        } else {
            problems.add(property + "=bean:" + name + ": there must be exactly one bean that implements "
                    + type.getName() + " and has @Identifier(\"" + name + "\")");
        }
    }
}
