package dev.ratelimit.runtime.entry;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.InvalidCallException;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.PolicyPermit;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One {@code @RateLimited} of a {@link LimitedMethod}. It reads the key and the cost from a call's arguments. */
public final class PolicyAnnotation {
    private final PolicyRegistry policies;
    private final MethodSpec.Annotation spec;
    private final @Nullable ArgumentReader key;
    private final @Nullable ArgumentReader cost;
    private final Map<KeySource, ArgumentReader> converted;
    private final CallerHints withoutArgument;

    PolicyAnnotation(MethodSpec.Annotation spec, Map<String, MethodSpec.Path> parameters, PolicyRegistry policies) {
        this.policies = policies;
        this.spec = spec;
        this.key = spec.keyFrom() == null ? null : new ArgumentReader(spec.keyFrom());
        this.cost = spec.costFrom() == null ? null : new ArgumentReader(spec.costFrom());
        this.withoutArgument = CallerHints.of(policies.get(spec.policy()).keySources(key != null), null);
        this.converted = withoutArgument.sources().stream()
                .distinct()
                .filter(source -> parameters.containsKey(source.written()))
                .collect(Collectors.toMap(
                        source -> source,
                        source -> new ArgumentReader(requireNonNull(parameters.get(source.written())))));
    }

    public Policy policy() {
        return policies.get(spec.policy());
    }

    public boolean needsArguments() {
        return key != null || cost != null || !converted.isEmpty();
    }

    public boolean needsUser() {
        return CallerResolver.needsUser(policy(), withoutArgument);
    }

    public boolean isPaidBy(PolicyPermit permit) {
        return cost == null && permit.request().cost() >= spec.cost() && permit.isFor(spec.policy());
    }

    LimitRequest request(@Nullable Object[] arguments) {
        Policy policy = policy();
        if (!needsArguments() || !policy.isActive()) {
            return new LimitRequest(policy, withoutArgument, Math.max(1, spec.cost()), spec.maxWaitNanos());
        }
        long tokens = spec.cost();
        if (cost != null) {
            tokens = cost.read(arguments) instanceof Number number ? number.longValue() : tokens;
            if (tokens < 1 && policy.isEnforced()) {
                throw InvalidCallException.ofCost(policy.name(), cost.written());
            }
        }
        Object value = key == null ? null : key.read(arguments);
        CallerHints hints = CallerHints.of(withoutArgument.sources(), value == null ? null : value.toString());
        return new LimitRequest(
                policy,
                converted.isEmpty() ? hints : hints.withConverted(convertedIn(arguments)),
                Math.max(1, tokens),
                spec.maxWaitNanos());
    }

    private Map<KeySource, String> convertedIn(@Nullable Object[] arguments) {
        Map<KeySource, String> values = new HashMap<>();
        converted.forEach((source, reader) -> {
            Object value = reader.read(arguments);
            if (value != null) {
                values.put(source, value.toString());
            }
        });
        return values;
    }
}
