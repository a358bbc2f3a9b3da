package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the simulator is to play, checked.
 *
 *
 * @param bursts the seconds at which user A sends {@link #BURST} calls at once
 */
public record Scenario(
        Limits perKey,
        Limits global,
        double userRate,
        double attackRate,
        Accounts accounts,
        boolean fair,
        int reservePercent,
        double knownAfterSeconds,
        double seconds,
        List<Double> bursts) {
    static final int BURST = 10;
    private static final int MAX_CALLS = 500_000;
    private static final int MAX_BURSTS = 50;

    static final int AGED_ACCOUNTS = 200;

    /** Fair use learns from so much calm traffic before the run begins. */
    private static final double CALM_SECONDS = 30;

    /** The attacker's. */
    public enum Accounts {
        ONE,
        /** A new one for every call. */
        ROTATING,
        /** Many, which have been quietly active. */
        AGED
    }

    /** As the page sends it. An empty limit is none. */
    public record Form(
            String perKey,
            String global,
            @Nullable Double userRate,
            @Nullable Double attackRate,
            Accounts accounts,
            boolean fair,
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
                form.accounts,
                form.fair,
                form.fair ? 0 : (int) Inputs.within("The reserve", form.reservePercent, 0, 99),
                Inputs.within("Known after", form.knownAfterSeconds, 0, 366 * 86_400),
                Inputs.within("The length", form.seconds, 0.1, 86_400),
                form.bursts.stream()
                        .map(at -> Inputs.within("A burst's time", at, 0, 86_400))
                        .toList());
        if (scenario.load() * scenario.seconds + scenario.calmLoad() * scenario.calmSeconds() > MAX_CALLS
                || scenario.bursts.size() > MAX_BURSTS) {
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

    double calmSeconds() {
        return fair ? CALM_SECONDS : 0;
    }

    /** Aged accounts send a fiftieth of their attack before it. */
    double calmLoad() {
        return 2 * userRate + (accounts == Accounts.AGED ? attackRate / 50 : 0);
    }

    private static Limits limits(String field, String text) {
        try {
            return text.isBlank() ? Limits.UNLIMITED : LimitSyntax.parse(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(field + ": " + e.getMessage(), e);
        }
    }
}
