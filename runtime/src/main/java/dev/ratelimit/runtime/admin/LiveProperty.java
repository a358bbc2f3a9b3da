package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.config.Values;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Policy;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A property of a policy that can change while the application runs. */
record LiveProperty(String written) {
    static final String MODE = "mode";
    static final String PER_KEY = "per-key";
    private static final String GLOBAL = "global";
    private static final String PLANS = "plans.";

    static LiveProperty named(String name, Policy policy) {
        LiveProperty property = new LiveProperty(name.toLowerCase(Locale.ROOT));
        if (!property.isKnown() || (property.isPlan() && property.limitsIn(policy) == null)) {
            throw RejectedInput.invalid(
                    name,
                    "There is no such field. This policy has "
                            + Stream.concat(
                                            Stream.of(PER_KEY, GLOBAL, MODE),
                                            policy.plans().byName().keySet().stream()
                                                    .sorted()
                                                    .map(PLANS::concat))
                                    .collect(Collectors.joining(", "))
                            + ".");
        }
        return property;
    }

    /** False for one that a later release has added. */
    boolean isKnown() {
        return isPlan() || List.of(PER_KEY, GLOBAL, MODE).contains(written);
    }

    boolean isMode() {
        return written.equals(MODE);
    }

    String valueIn(Policy policy) {
        if (isMode()) {
            return policy.mode().name().toLowerCase(Locale.ROOT);
        }
        Limits limits = limitsIn(policy);
        return limits == null ? StoredChange.NO_VALUE : LimitText.of(limits);
    }

    /** @throws IllegalArgumentException with a message that says how to fix the text */
    Policy set(Policy policy, String value) {
        return switch (written) {
            case PER_KEY -> policy.with(LimitSyntax.parse(value), policy.global(), policy.mode());
            case GLOBAL -> policy.with(policy.perKey(), LimitSyntax.parse(value), policy.mode());
            case MODE -> policy.with(policy.perKey(), policy.global(), Values.choice(Mode.class, value.strip()));
            default -> {
                if (!isPlan()) {
                    throw new IllegalArgumentException("this release does not know the property " + written);
                }
                yield policy.withPlan(written.substring(PLANS.length()), LimitSyntax.parse(value));
            }
        };
    }

    boolean isPlan() {
        return written.startsWith(PLANS);
    }

    private @Nullable Limits limitsIn(Policy policy) {
        if (isPlan()) {
            return policy.plans().byName().get(written.substring(PLANS.length()));
        }
        return written.equals(PER_KEY) ? policy.perKey() : policy.global();
    }
}
