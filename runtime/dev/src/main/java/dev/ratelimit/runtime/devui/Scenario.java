package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the simulator is to play, checked.
 *
 * @param rotating whether the attacker has a new account for every call
 * @param bursts the seconds at which user A sends {@link #BURST} calls at once
 */
public record Scenario(
        Limits perKey,
        Limits global,
        double userRate,
        double attackRate,
        boolean rotating,
        int reservePercent,
        double knownAfterSeconds,
        double seconds,
        List<Double> bursts) {
    static final int BURST = 10;
    private static final int MAX_CALLS = 500_000;
    private static final int MAX_BURSTS = 50;

    /** As the page sends it. An empty limit is none. */
    public record Form(
            String perKey,
            String global,
            @Nullable Double userRate,
            @Nullable Double attackRate,
            boolean rotating,
            @Nullable Double reservePercent,
            @Nullable Double knownAfterSeconds,
            @Nullable Double seconds,
            List<Double> bursts) {}

    static Scenario of(Form form) {
        Scenario scenario = new Scenario(
                limits("Each caller's limit", form.perKey),
                limits("The shared limit", form.global),
                Inputs.within("Each user's rate", form.userRate, 0, MAX_CALLS),
                Inputs.within("The attacker's rate", form.attackRate, 0, MAX_CALLS),
                form.rotating,
                (int) Inputs.within("The reserve", form.reservePercent, 0, 99),
                Inputs.within("Known after", form.knownAfterSeconds, 0, 366 * 86_400),
                Inputs.within("The length", form.seconds, 0.1, 86_400),
                form.bursts.stream()
                        .map(at -> Inputs.within("A burst's time", at, 0, 86_400))
                        .toList());
        if (scenario.load() * scenario.seconds > MAX_CALLS || scenario.bursts.size() > MAX_BURSTS) {
            throw new IllegalArgumentException("The simulator plays at most " + MAX_CALLS + " calls and " + MAX_BURSTS
                    + " bursts. Lower the rates or the length");
        }
        return scenario;
    }

    double rate(Actor actor) {
        return actor == Actor.ATTACKER ? attackRate : userRate;
    }

    double load() {
        return 2 * userRate + attackRate;
    }

    private static Limits limits(String field, String text) {
        try {
            return text.isBlank() ? Limits.UNLIMITED : LimitSyntax.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(field + ": " + e.getMessage(), e);
        }
    }
}
