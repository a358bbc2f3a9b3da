package dev.ratelimit;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a {@link PlanResolver} answers: a configured plan, or limits of its own. */
public final class Plan {

    private static final Instant EARLIEST = Instant.parse("1900-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59Z");

    private final @Nullable String name;
    private final @Nullable String limits;
    private final @Nullable Instant renewsFrom;

    private Plan(@Nullable String name, @Nullable String limits, @Nullable Instant renewsFrom) {
        this.renewsFrom = renewsFrom;
        this.name = name;
        this.limits = limits;
    }

    /** The plan under the policy's {@code plans}. An unknown one gets {@code per-key}. */
    public static Plan named(String name) {
        return new Plan(requireNonNull(name), null, null);
    }

    /** Limits written as in the configuration, such as {@code "10/s, 10000/d"}. Bad ones count as a failure. */
    public static Plan withLimits(String limits) {
        return new Plan(null, requireNonNull(limits), null);
    }

    /** For limits of its own: the name that {@code peekAll()} and the operator's page show. */
    public Plan withName(String newName) {
        return new Plan(requireNonNull(newName), limits, renewsFrom);
    }

    /**
     * Makes the caller's calendar quotas start at that day and time, in the policy's time zone. The 31st becomes the last day of a
     * shorter month.
     *
     * @param start of any one period, past or future
     * @throws IllegalArgumentException if it is not in the years 1900 to 9999, as when milliseconds were taken for seconds
     */
    public Plan renewingFrom(Instant start) {
        if (start.isBefore(EARLIEST) || start.isAfter(LATEST)) {
            throw new IllegalArgumentException("A renewal date must be in the years 1900 to 9999: " + start);
        }
        return new Plan(name, limits, start);
    }

    public Optional<Instant> renewsFrom() {
        return Optional.ofNullable(renewsFrom);
    }

    public Optional<String> name() {
        return Optional.ofNullable(name);
    }

    public Optional<String> limits() {
        return Optional.ofNullable(limits);
    }
}
