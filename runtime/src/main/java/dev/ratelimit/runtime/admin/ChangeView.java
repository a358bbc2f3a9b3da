package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitChange;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.regex.Pattern;

/** A change as people and applications see it, with wall-clock times. */
record ChangeView(
        String id,
        String policy,
        String property,
        Optional<String> caller,
        Optional<String> callerId,
        String oldValue,
        String newValue,
        String by,
        Instant at,
        Optional<Instant> until)
        implements RateLimitChange {
    private static final Pattern NOT_PLAIN = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}\"\\\\]");

    static ChangeView of(StoredChange change, long nowNanos) {
        Instant zero = Instant.now().minusNanos(nowNanos);
        StoredChange.Target target = change.target();
        boolean undone = change.value().isEmpty();
        return new ChangeView(
                change.id(),
                target.policy(),
                target.property(),
                target.isCaller() ? Optional.of(change.caller()) : Optional.empty(),
                target.isCaller() ? Optional.of(target.callerId()) : Optional.empty(),
                change.before(),
                undone ? change.otherwise() : change.value(),
                change.by(),
                zero.plusNanos(change.atNanos()).truncatedTo(ChronoUnit.SECONDS),
                undone || change.untilNanos() == StoredChange.NO_END
                        ? Optional.empty()
                        : Optional.of(zero.plusNanos(change.untilNanos()).truncatedTo(ChronoUnit.SECONDS)));
    }

    ChangeView endingNowIn(String value) {
        return new ChangeView(
                id,
                policy,
                property,
                caller,
                callerId,
                newValue,
                value,
                by,
                Instant.now().truncatedTo(ChronoUnit.SECONDS),
                Optional.empty());
    }

    String subject() {
        return "Rate limit policy '" + policy + "': " + property
                + caller.map(name -> " of " + quoted(name) + " (id " + callerId.orElseThrow() + ")")
                        .orElse("");
    }

    /** One line for the log. */
    @Override
    public String toString() {
        return "%s changed from '%s' to '%s' by %s%s"
                .formatted(
                        subject(),
                        oldValue,
                        newValue,
                        quoted(by),
                        until.map(end -> " until " + end).orElse(""));
    }

    static String quoted(String strangersText) {
        return '"'
                + NOT_PLAIN
                        .matcher(strangersText)
                        .replaceAll(found -> "\\\\u%04x".formatted(found.group().codePointAt(0)))
                + '"';
    }
}
