package dev.ratelimit.runtime.entry;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitRequest.CostKind;
import dev.ratelimit.runtime.limiter.Ticket;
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

    boolean isPaidBy(Ticket ticket) {
        return cost == null && ticket.request().cost() >= spec.cost() && ticket.isFor(spec.policy());
    }

    public LimitRequest request(@Nullable Object[] arguments) {
        Policy policy = policy();
        if (!needsArguments() || !policy.isActive()) {
            return new LimitRequest(
                    policy, withoutArgument, Math.max(1, spec.cost()), CostKind.FIXED, spec.maxWaitNanos());
        }
        long tokens = spec.cost();
        CostKind kind = CostKind.FIXED;
        if (cost != null) {
            Object given = cost.read(arguments);
            tokens = given instanceof Number number ? number.longValue() : tokens;
            kind = given instanceof Number ? CostKind.ESTIMATE : CostKind.DEFAULT;
            if (tokens < 1 && policy.isEnforced()) {
                throw new InvalidCallException(
                        policy.name(), "'" + cost.written() + "' must be a whole number of at least 1");
            }
        }
        Object value = key == null ? null : key.read(arguments);
        CallerHints hints = CallerHints.of(withoutArgument.sources(), value == null ? null : value.toString());
        return new LimitRequest(
                policy,
                converted.isEmpty() ? hints : hints.withConverted(convertedIn(arguments)),
                Math.max(1, tokens),
                kind,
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
