package dev.ratelimit.runtime.policy;

/**
 * One way to pick a caller's plan.
 *
 * @param name the claim, role or bean as written. A role picks the plan whose name is the role's in lower case
 */
public record PlanSource(Kind kind, String name) {

    public enum Kind {
        CLAIM,
        ROLE,
        BEAN
    }
}
