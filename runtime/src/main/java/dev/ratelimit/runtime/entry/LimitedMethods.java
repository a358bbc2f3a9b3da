package dev.ratelimit.runtime.entry;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyNames;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The application's annotated methods. Making it checks that each annotation can take effect. Only the cache of {@link
 * #find} changes afterwards, and threads that race to fill it find equal values.
 */
public final class LimitedMethods {
    private final Map<String, LimitedMethod> byId = new HashMap<>();
    private final Set<String> usedWithKeyFrom = new HashSet<>();
    private final Map<Class<?>, Map<Method, Optional<LimitedMethod>>> found = new ConcurrentHashMap<>();

    public LimitedMethods(List<MethodSpec> specs, PolicyRegistry policies) {
        List<String> problems = new ArrayList<>();
        for (MethodSpec spec : specs) {
            for (MethodSpec.Annotation annotation : spec.annotations()) {
                String name = annotation.policy();
                String problem =
                        policies.contains(name) ? problem(policies.get(name), annotation) : policies.undefined(name);
                if (problem != null) {
                    problems.add("@RateLimited(\"" + name + "\") on " + spec.id() + ": " + problem);
                }
                if (annotation.keyFrom() != null) {
                    usedWithKeyFrom.add(name);
                }
            }
        }
        for (Policy policy : policies.all()) {
            String problem = policy.followsUpstream() ? upstreamProblem(policy, specs) : null;
            if (problem != null) {
                problems.add(PolicyNames.property(policy.name(), "follow-upstream") + "=true: " + problem);
            }
        }
        if (!problems.isEmpty()) {
            throw new ConfigurationException("Rate limits cannot take effect:\n- " + String.join("\n- ", problems));
        }
        specs.forEach(spec -> byId.put(spec.id(), new LimitedMethod(spec, policies)));
    }

    public Collection<LimitedMethod> all() {
        return byId.values();
    }

    public LimitedMethod get(String id) {
        return requireNonNull(byId.get(id), id);
    }

    /** The sources that a key given from code stands for, so that it names the same bucket as an annotation does. */
    public List<KeySource> keySources(Policy policy) {
        return policy.keySources(usedWithKeyFrom.contains(policy.name()));
    }

    /** Null if the method is not limited. The type may be a generated subclass or a proxy. */
    public @Nullable LimitedMethod find(Class<?> type, Method method) {
        Map<Method, Optional<LimitedMethod>> methods = found.get(type);
        Optional<LimitedMethod> limited = methods == null ? null : methods.get(method);
        if (limited == null) {
            limited = nearest(type, method)
                    .filter(nearest -> !nearest.annotations().isEmpty());
            found.computeIfAbsent(type, absent -> new ConcurrentHashMap<>()).put(method, limited);
        }
        return limited.orElse(null);
    }

    private Optional<LimitedMethod> nearest(Class<?> type, Method method) {
        List<String> parameters =
                Stream.of(method.getParameterTypes()).map(Class::getName).toList();
        Deque<Class<?>> types = new ArrayDeque<>(List.of(type));
        while (!types.isEmpty()) {
            Class<?> next = types.remove();
            LimitedMethod limited = byId.get(MethodSpec.id(next.getName(), method.getName(), parameters));
            if (limited != null) {
                return Optional.of(limited);
            }
            if (next.getSuperclass() != null) {
                types.addFirst(next.getSuperclass());
            }
            types.addAll(List.of(next.getInterfaces()));
        }
        return Optional.empty();
    }

    private @Nullable String upstreamProblem(Policy policy, List<MethodSpec> specs) {
        if (specs.stream()
                .filter(spec -> spec.role() == MethodSpec.Role.REST_CLIENT)
                .flatMap(spec -> spec.annotations().stream())
                .noneMatch(annotation -> annotation.policy().equals(policy.name()))) {
            return "no REST client has @RateLimited(\"" + policy.name()
                    + "\"). Annotate the client's interface, or remove this";
        }
        return policy.globalLimits().hasBucket()
                        || keySources(policy).equals(List.of(new KeySource(KeySource.Kind.ARGUMENT, "")))
                ? null
                : "there is no bucket that stands for the upstream. Set "
                        + PolicyNames.property(policy.name(), "global")
                        + ", or name the upstream's account with keyFrom";
    }

    private static @Nullable String problem(Policy policy, MethodSpec.Annotation annotation) {
        String key = PolicyNames.property(policy.name(), "key");
        boolean hasKeyFrom = annotation.keyFrom() != null;
        if ((hasKeyFrom || annotation.maxWaitNanos() != Limit.FOREVER)
                && !policy.paths().isEmpty()) {
            return (hasKeyFrom ? "keyFrom" : "maxWait") + " cannot work with "
                    + PolicyNames.property(policy.name(), "paths")
                    + ", which applies before the method is known. Use two policies";
        }
        if (hasKeyFrom != policy.keySources(hasKeyFrom).contains(new KeySource(KeySource.Kind.ARGUMENT, ""))) {
            return hasKeyFrom
                    ? "keyFrom has no effect, because " + key + " does not include 'argument'. Add it there"
                    : key + " includes 'argument', but the annotation has no keyFrom. Add it there";
        }
        return null;
    }
}
