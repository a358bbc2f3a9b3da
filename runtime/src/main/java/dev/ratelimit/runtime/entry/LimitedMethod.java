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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An annotated method, which turns a call's arguments into requests to the current policies. */
public final class LimitedMethod {
    /** One {@code @RateLimited} of the method. */
    public static final class Annotation {
        private final PolicyRegistry policies;
        private final MethodSpec.Annotation spec;
        private final @Nullable ArgumentReader key;
        private final @Nullable ArgumentReader cost;
        private final Map<KeySource, ArgumentReader> converted;
        private final CallerHints withoutArgument;

        private Annotation(
                MethodSpec.Annotation spec, Map<String, MethodSpec.Path> parameters, PolicyRegistry policies) {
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

        private LimitRequest request(@Nullable Object[] arguments) {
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

    private static final Object[] NO_ARGUMENTS = {};

    private final MethodSpec spec;
    private final List<Annotation> annotations;
    private final List<String> policyNames;
    private final List<String> settledPolicies;
    private final boolean countsFailures;

    LimitedMethod(MethodSpec spec, PolicyRegistry policies) {
        this.spec = spec;
        this.annotations = spec.annotations().stream()
                .map(each -> new Annotation(each, spec.converted(), policies))
                .toList();
        this.policyNames =
                spec.annotations().stream().map(MethodSpec.Annotation::policy).toList();
        List<String> metered = spec.annotations().stream()
                .filter(each -> each.costFrom() != null)
                .map(MethodSpec.Annotation::policy)
                .toList();
        this.settledPolicies = metered.size() == 1 ? metered : policyNames;
        this.countsFailures =
                annotations.stream().anyMatch(each -> each.policy().countFailures());
    }

    public MethodSpec spec() {
        return spec;
    }

    public List<Annotation> annotations() {
        return annotations;
    }

    public boolean hasAnnotation(Predicate<Annotation> filter) {
        for (int i = 0; i < annotations.size(); i++) {
            if (filter.test(annotations.get(i))) {
                return true;
            }
        }
        return false;
    }

    public List<String> policyNames() {
        return policyNames;
    }

    /** The policies that a settlement without a name may mean. */
    public List<String> settledPolicies() {
        return settledPolicies;
    }

    /** Whether it matters when a call ends. */
    public boolean mustSeeEnd() {
        return hasAnnotation(annotation -> annotation.policy().mayWait());
    }

    public boolean countsFailures() {
        return countsFailures;
    }

    /** The requests that can be made before the arguments are known. The interceptor charges the others. */
    public List<LimitRequest> requestsWithoutArguments() {
        return requests(NO_ARGUMENTS, annotation -> !annotation.needsArguments());
    }

    /**
     * The requests of the annotations that pass the filter.
     *
     * @throws InvalidCallException if the arguments hold no usable cost
     */
    public List<LimitRequest> requests(@Nullable Object[] arguments, Predicate<Annotation> filter) {
        List<LimitRequest> requests = new ArrayList<>(annotations.size());
        for (int i = 0; i < annotations.size(); i++) {
            if (filter.test(annotations.get(i))) {
                requests.add(annotations.get(i).request(arguments));
            }
        }
        return requests;
    }
}
