package dev.ratelimit;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link PlanResolver} answers: a configured plan, or limits of its own. */
public final class Plan {

    private final @Nullable String name;
    private final @Nullable String limits;

    private Plan(@Nullable String name, @Nullable String limits) {
        this.name = name;
        this.limits = limits;
    }

    /** The plan under the policy's {@code plans}. An unknown one gets {@code per-key}. */
    public static Plan named(String name) {
        return new Plan(requireNonNull(name), null);
    }

    /** Limits written as in the configuration, such as {@code "10/s, 10000/d"}. Bad ones count as a failure. */
    public static Plan withLimits(String limits) {
        return new Plan(null, requireNonNull(limits));
    }

    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    public Optional<String> limits() {
        return Optional.ofNullable(limits);
    }
}
