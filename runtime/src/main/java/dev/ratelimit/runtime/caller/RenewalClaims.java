package dev.ratelimit.runtime.caller;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.policy.Policy;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** Reads {@code renews-from}. Without a date that can be read, a caller keeps the period that their count has. */
final class RenewalClaims {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit.caller");

    private final Set<String> reportedPolicies = ConcurrentHashMap.newKeySet();

    ResolvedCaller applyTo(ResolvedCaller caller, Policy policy, User user) {
        String name = requireNonNull(policy.billing().renewsFrom());
        String claim = user.claim(name);
        if (claim == null) {
            return caller;
        }
        try {
            return caller.with(caller.limits().renewingFrom(parse(claim.strip(), policy.timeZone())), caller.plan());
        } catch (DateTimeParseException e) {
            if (reportedPolicies.add(policy.name())) {
                LOG.warnf(
                        "Rate limit policy '%s' cannot read the claim '%s' as a renewal date. Such callers keep the period that they have."
                                + " Send a date such as 2027-01-31, an instant such as 2027-01-31T09:00:00Z, or seconds since 1970",
                        policy.name(), name);
            }
            return caller;
        }
    }

    /** More digits would be milliseconds, and a sign a year that the calendar cannot count from. */
    private static Instant parse(String text, ZoneId zone) {
        if (text.matches("[0-9]{9,10}")) {
            return Instant.ofEpochSecond(Long.parseLong(text));
        }
        String unsigned = text.replaceFirst("^[+-]", "?");
        return text.contains("T")
                ? OffsetDateTime.parse(unsigned).toInstant()
                : LocalDate.parse(unsigned).atStartOfDay(zone).toInstant();
    }
}
