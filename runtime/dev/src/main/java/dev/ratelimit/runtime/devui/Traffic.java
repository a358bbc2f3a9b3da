package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.bucket.Limits;
import java.math.BigDecimal;
import java.math.MathContext;

/** A load with which the simulator starts on a policy: the users stay within its limits, and the attacker does not. */
public record Traffic(double userRate, double attackRate, double seconds) {
    private static final double MOST_CALLS = 200_000;

    static Traffic against(Limits perKey, Limits global) {
        Flow own = Flow.binding(perKey, Double.MAX_VALUE);
        Flow shared = Flow.binding(global, Double.MAX_VALUE);
        Flow target = shared.rate() < Flow.NEVER ? shared : own;
        if (target.rate() == 0 || target.rate() == Flow.NEVER) {
            return new Traffic(1, 10, 20);
        }
        double user = Math.min(own.rate() / 2, shared.rate() / 4);
        double attack = Math.min(MOST_CALLS, 3 * target.rate());
        double seconds =
                Math.min(Math.max(2 * target.capacity(), 100) / target.rate(), MOST_CALLS / (2 * user + attack));
        return new Traffic(
                round(Math.min(MOST_CALLS, user)), round(attack), round(Math.max(0.1, Math.min(86_400, seconds))));
    }

    private static double round(double value) {
        return BigDecimal.valueOf(value).round(new MathContext(3)).doubleValue();
    }
}
