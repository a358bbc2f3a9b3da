package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Limits that replace a policy's per-key limit for some callers.
 *
 * @param from what picks the plan; the first match wins
 * @param byName limits by the plan's name in lower case
 * @param mayWait whether any of them can make a call wait
 */
public record Plans(List<PlanSource> from, Map<String, Limits> byName, Overrides overrides, boolean mayWait) {
    public static Plans of(List<PlanSource> from, Map<String, Limits> byName, Overrides overrides) {
        // A bean may answer with any limits.
        boolean mayWait = asksBean(from) || allLimits(byName, overrides).anyMatch(Limits::mayWait);
        return new Plans(List.copyOf(from), Map.copyOf(byName), overrides, mayWait);
    }

    /** The limits of every plan and override. */
    public Stream<Limits> allLimits() {
        return allLimits(byName, overrides);
    }

    /** Whether one of the application's beans may pick the plan. */
    public boolean asksBean() {
        return asksBean(from);
    }

    /** Whether a claim or a role may pick the plan, which only the caller's own requests show. */
    public boolean needUser() {
        return from.stream().anyMatch(source -> source.kind() != PlanSource.Kind.BEAN);
    }

    private static boolean asksBean(List<PlanSource> from) {
        return from.stream().anyMatch(source -> source.kind() == PlanSource.Kind.BEAN);
    }

    private static Stream<Limits> allLimits(Map<String, Limits> byName, Overrides overrides) {
        return Stream.concat(byName.values().stream(), overrides.written().values().stream());
    }
}
