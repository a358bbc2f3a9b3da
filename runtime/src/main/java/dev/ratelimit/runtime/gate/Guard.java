package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.caller.Identifier;
import dev.ratelimit.runtime.config.KeySource;
import dev.ratelimit.runtime.config.PlanSource;
import dev.ratelimit.runtime.config.Plans;
import dev.ratelimit.runtime.config.PolicySpec;
import dev.ratelimit.runtime.limiter.Policy;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A configured policy, ready to decide.
 *
 * @param keyFromCode the sources that a key given from code, or a {@code paths} rule, stands for
 */
public record Guard(
        PolicySpec spec, Policy policy, Identifier identifier, List<KeySource> keyFromCode, boolean active) {

    public String name() {
        return spec.name();
    }

    public boolean isShadow() {
        return policy.shadow();
    }

    /** Whether it can refuse or delay a call. */
    public boolean isEnforced() {
        return active && !policy.shadow();
    }

    /** Whether a call may have to wait in a queue. A plan bean may answer with any limits. */
    public boolean mayQueue() {
        Plans plans = spec.plans();
        return isEnforced()
                && (plans.from().stream().anyMatch(source -> source.kind() == PlanSource.Kind.BEAN)
                        || Stream.of(
                                        Stream.of(spec.perKey(), spec.global()),
                                        plans.byName().values().stream(),
                                        plans.overrides().values().stream())
                                .flatMap(Function.identity())
                                .anyMatch(allowance -> allowance instanceof Allowance.Limited limited
                                        && limited.limits().queues()));
    }
}
