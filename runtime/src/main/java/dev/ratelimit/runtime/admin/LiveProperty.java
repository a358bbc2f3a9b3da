package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.config.Values;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Policy;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A property of a policy that can change while the application runs. */
enum LiveProperty {
    PER_KEY("per-key"),
    GLOBAL("global"),
    MODE("mode");

    final String written;

    LiveProperty(String written) {
        this.written = written;
    }

    static LiveProperty named(String name) {
        return Stream.of(values())
                .filter(property -> property.written.equals(name))
                .findFirst()
                .orElseThrow(
                        () -> RejectedInput.invalid(name, "This cannot be changed. Name per-key, global or mode."));
    }

    String valueIn(Policy policy) {
        return switch (this) {
            case PER_KEY -> text(policy.perKey());
            case GLOBAL -> text(policy.global());
            case MODE -> policy.mode().name().toLowerCase(Locale.ROOT);
        };
    }

    /** @throws IllegalArgumentException with a message that says how to fix the text */
    Policy set(Policy policy, String value) {
        return switch (this) {
            case PER_KEY -> policy.with(LimitSyntax.parse(value), policy.global(), policy.mode());
            case GLOBAL -> policy.with(policy.perKey(), LimitSyntax.parse(value), policy.mode());
            case MODE -> policy.with(policy.perKey(), policy.global(), Values.choice(Mode.class, value.strip()));
        };
    }

    private static String text(@Nullable Limits limits) {
        return limits == null ? StoredChange.NO_VALUE : LimitText.of(limits);
    }
}
