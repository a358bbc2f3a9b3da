package dev.ratelimit.runtime.config;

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

    static PlanSource parse(String text) {
        Tagged tagged = Tagged.of(text);
        Kind kind = Values.constant(Kind.class, tagged.tag())
                .orElseThrow(() -> new IllegalArgumentException(
                        "This cannot pick a plan. Write claim:<name>, role:<name> or bean:<identifier>."));
        return new PlanSource(kind, tagged.requireName());
    }
}
