package dev.ratelimit.runtime.config;

/** One way to pick a caller's plan. */
public record PlanSource(Kind kind, String name) {

    public enum Kind {
        CLAIM,
        ROLE,
        BEAN
    }

    static PlanSource parse(String text) {
        String[] parts = text.split(":", 2);
        Kind kind = Values.choice(Kind.class, parts[0]);
        if (parts.length < 2 || parts[1].isBlank()) {
            throw new IllegalArgumentException("write " + Values.written(kind) + ":<name>");
        }
        return new PlanSource(kind, parts[1].strip());
    }
}
