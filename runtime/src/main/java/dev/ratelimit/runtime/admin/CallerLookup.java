package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerName;
import dev.ratelimit.runtime.caller.LockoutLabel;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.policy.LiveCallers;
import dev.ratelimit.runtime.policy.Policy;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the caller whom an operator has named under one policy, and the limits of that caller's plan. */
record CallerLookup(Administration admin, Operator operator, Policy policy) {
    /** That of a caller, or of a change to its limit. */
    private static final Pattern ID = Pattern.compile("([0-9a-f]{32})(?:[0-9a-f]{16})?");

    private static final Pattern MASKED = Pattern.compile("(?:^|\\s)" + Pattern.quote(CallerName.MASK));

    static String unmasked(String key) {
        if (MASKED.matcher(key).find()) {
            throw RejectedInput.invalid(
                    "key", "This is a masked name, not the key. Pick the caller from a list, or give the whole key.");
        }
        return key;
    }

    ManagedCaller byKey(String... values) {
        if (Stream.of(values).allMatch(value -> value == null || value.isBlank())) {
            throw RejectedInput.invalid("key", "It is empty. A caller without a key is named by address.");
        }
        Stream.of(values).filter(Objects::nonNull).forEach(CallerLookup::unmasked);
        return byHints(RejectedInput.checking("key", () -> anyCaller().withKey(policy.name(), values)));
    }

    ManagedCaller byAddress(String address) {
        return byHints(RejectedInput.checking("address", () -> anyCaller().withAddress(address.strip())));
    }

    ManagedCaller byId(String written) {
        Matcher matched = ID.matcher(written.strip().toLowerCase(Locale.ROOT));
        if (!matched.matches()) {
            throw RejectedInput.invalid("id", "An id has 32 hexadecimal digits. Take one from the busiest callers.");
        }
        String id = matched.group(1);
        Optional<CallerCalls> seen = recentCalls(id);
        String caller = seen.map(CallerCalls::caller)
                .or(() -> admin.changes
                        .all()
                        .latest(ManagedCaller.limitOf(policy.name(), id))
                        .map(StoredChange::caller))
                .or(() -> lockedOut(id))
                .orElseThrow(() -> new RateLimitAdminException(
                        404,
                        "id",
                        "No busy caller of the last minute has this id. Name the caller by key or address."));
        return new ManagedCaller(
                admin,
                operator,
                policy.name(),
                id,
                caller,
                seen.map(CallerLookup::known).orElse(ManagedCaller.Known.NOTHING));
    }

    private Optional<String> lockedOut(String id) {
        BucketState state =
                new ManagedCaller(admin, operator, policy.name(), id, "", ManagedCaller.Known.NOTHING).state();
        return LockoutLabel.in(state, state.atNanos())
                .filter(label -> label.policy().equals(policy.name()))
                .map(LockoutLabel::caller);
    }

    /** A plan that comes from a role or a claim is known only from the caller's own calls. */
    private ManagedCaller byHints(CallerHints hints) {
        ResolvedCaller caller = admin.parts.callers().withoutPlan(policy, hints);
        String id = CallerName.idOf(caller.bucket());
        Optional<CallerCalls> seen = recentCalls(id);
        ManagedCaller.Known known = seen.filter(calls -> !calls.planLimit().isEmpty())
                .map(CallerLookup::known)
                .orElseGet(() -> resolve(hints, seen.isPresent()));
        String shown = seen.map(CallerCalls::caller)
                .orElseGet(() -> CallerName.of(hints.sources(), false, caller).shown());
        return new ManagedCaller(admin, operator, policy.name(), id, shown, known);
    }

    /** What an override or a plan bean gives the caller. It ignores any limit that an operator has set. */
    private ManagedCaller.Known resolve(CallerHints hints, boolean seen) {
        Policy withoutOwnLimits = policy.with(LiveCallers.of(true, Map.of()));
        ResolvedCaller caller = admin.parts
                .callers()
                .resolve(withoutOwnLimits, hints, Origin.NOWHERE)
                .join();
        Address address = caller.address();
        return new ManagedCaller.Known(
                Optional.of(caller.limits()).filter(limits -> !limits.equals(policy.perKeyLimits())),
                caller.plan(),
                seen,
                true,
                address != null,
                address != null && policy.exempt().ranges().stream().anyMatch(range -> range.contains(address)));
    }

    private Optional<CallerCalls> recentCalls(String id) {
        return operator.report().caller(policy.name(), id);
    }

    private CallerHints anyCaller() {
        return CallerHints.of(admin.parts.keySources().apply(policy), null);
    }

    private static ManagedCaller.Known known(CallerCalls seen) {
        return new ManagedCaller.Known(
                Optional.of(seen.planLimit()).filter(text -> !text.isEmpty()).map(LimitSyntax::parse),
                seen.plan().isEmpty() ? null : seen.plan(),
                true,
                false,
                false,
                false);
    }
}
