package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.policy.Plans;
import java.time.Duration;
import java.util.stream.Stream;

/** Reads a policy's {@code lockout}, and checks that it can have an effect. */
final class LockoutReader {

    private LockoutReader() {}

    /** Zero for none. */
    static Duration read(Section policy, Plans plans) {
        Property perKey = policy.property("per-key");
        Property lockout = policy.property("lockout").notEmpty("Write a duration such as 15m, or remove the property.");
        Duration duration = lockout.optional(
                        text -> text.equalsIgnoreCase("none") ? Duration.ZERO : Durations.parse(text))
                .orElse(Duration.ZERO);
        if (lockout.isSet() && !perKey.isWritten()) {
            lockout.reject(
                    "A lockout refuses a caller whose own bucket is empty. Set " + perKey.name() + ", or remove this.");
        }
        // One limit that refills sooner is enough, and a bean may answer with any.
        long nanosPerToken = Stream.concat(perKey.limit().stream(), plans.allLimits())
                .filter(Limits::hasBucket)
                .mapToLong(Limits::nanosPerToken)
                .min()
                .orElse(0);
        if (!duration.isZero() && duration.toNanos() < nanosPerToken && !plans.asksBean()) {
            String shortest = roundedUp(Duration.ofNanos(nanosPerToken));
            lockout.reject("An empty bucket takes " + shortest
                    + " to regain a token, so this lockout would end while the" + " caller is still refused. Write "
                    + shortest + " or more, raise the rate, or remove this.");
        }
        return duration;
    }

    private static String roundedUp(Duration duration) {
        long seconds = duration.plusNanos(999_999_999).toSeconds();
        return seconds % 3600 == 0 ? seconds / 3600 + "h" : seconds % 60 == 0 ? seconds / 60 + "m" : seconds + "s";
    }
}
