package dev.ratelimit.runtime.entry;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.policy.PolicyRegistry;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An annotated method, which turns a call's arguments into requests to the current policies. As an {@link EntryMethod}, it stands
 * for a call whose entry point makes all of those requests, so that the interceptor has nothing to charge.
 */
public final class LimitedMethod implements EntryMethod {
    private static final Object[] NO_ARGUMENTS = {};

    private final MethodSpec spec;
    private final List<PolicyAnnotation> annotations;
    private final List<String> policyNames;
    private final List<String> settledPolicies;
    private final boolean hasEstimate;

    LimitedMethod(MethodSpec spec, PolicyRegistry policies) {
        this.spec = spec;
        this.annotations = spec.annotations().stream()
                .map(each -> new PolicyAnnotation(each, spec.converted(), policies))
                .toList();
        this.policyNames =
                spec.annotations().stream().map(MethodSpec.Annotation::policy).toList();
        List<String> metered = spec.annotations().stream()
                .filter(each -> each.costFrom() != null)
                .map(MethodSpec.Annotation::policy)
                .toList();
        this.settledPolicies = metered.size() == 1 ? metered : policyNames;
        this.hasEstimate = !metered.isEmpty();
    }

    public MethodSpec spec() {
        return spec;
    }

    public List<PolicyAnnotation> annotations() {
        return annotations;
    }

    public boolean hasAnnotation(Predicate<PolicyAnnotation> filter) {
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

    /** Whether a cost comes from an argument. */
    public boolean hasEstimate() {
        return hasEstimate;
    }

    public boolean isNamed(String name) {
        return spec.id().startsWith(name + "(", spec.id().indexOf('#') + 1);
    }

    @Override
    public boolean matches(LimitedMethod limited, Method invoked) {
        return isPaid(limited) || (limited.spec.endpoint() && isNamed(invoked.getName()));
    }

    /** A sub-resource may be of a subclass with other annotations. */
    @Override
    public boolean isPaid(LimitedMethod limited) {
        return limited.equals(this);
    }

    /** The requests that can be made before the arguments are known. The interceptor charges the others. */
    public List<LimitRequest> requestsWithoutArguments(CallScope scope) {
        return requests(scope, NO_ARGUMENTS, annotation -> !annotation.needsArguments());
    }

    /**
     * The requests of the annotations that pass the filter.
     *
     * @throws InvalidCallException if the arguments hold no usable cost. The scope is then abandoned
     */
    public List<LimitRequest> requests(
            CallScope scope, @Nullable Object[] arguments, Predicate<PolicyAnnotation> filter) {
        List<LimitRequest> requests = new ArrayList<>(annotations.size());
        try {
            for (int i = 0; i < annotations.size(); i++) {
                if (filter.test(annotations.get(i))) {
                    LimitRequest request = annotations.get(i).request(arguments);
                    requests.add(spec.role() == MethodSpec.Role.REST_CLIENT ? request.ofRestClient() : request);
                }
            }
        } catch (InvalidCallException invalid) {
            scope.abandon();
            throw invalid;
        }
        return requests;
    }
}
