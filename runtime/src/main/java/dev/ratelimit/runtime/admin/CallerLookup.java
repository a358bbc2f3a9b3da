package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.policy.LiveCallers;
import dev.ratelimit.runtime.policy.Policy;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the caller whom an operator has named under one policy, and the limits of that caller's plan. */
record CallerLookup(Administration admin, Operator operator, Policy policy) {
    private static final Pattern ID = Pattern.compile("[0-9a-f]{32}");

    ManagedCaller byKey(String... values) {
        if (Stream.of(values).allMatch(value -> value == null || value.isBlank())) {
            throw RejectedInput.invalid("key", "It is empty. A caller without a key is named by address.");
        }
        return byHints(RejectedInput.checking("key", () -> anyCaller().withKey(policy.name(), values)));
    }

    ManagedCaller byAddress(String address) {
        return byHints(RejectedInput.checking("address", () -> anyCaller().withAddress(address.strip())));
    }

    ManagedCaller byId(String written) {
        String id = written.strip().toLowerCase(Locale.ROOT);
        if (!ID.matcher(id).matches()) {
            throw RejectedInput.invalid("id", "An id has 32 hexadecimal digits. Take one from the busiest callers.");
        }
        Optional<CallerCalls> seen = recentCalls(id);
        String caller = seen.map(CallerCalls::caller)
                .or(() -> admin.changes
                        .all()
                        .latest(ManagedCaller.limitOf(policy.name(), id))
                        .map(StoredChange::caller))
                .orElseThrow(() -> new RateLimitAdminException(
                        404,
                        "id",
                        "No busy caller of the last minute has this id. Name the caller by key or address."));
        return new ManagedCaller(admin, operator, policy.name(), id, caller, seen.flatMap(CallerLookup::planLimits));
    }

    /** A plan that comes from a role or a claim is known only from the caller's own calls. */
    private ManagedCaller byHints(CallerHints hints) {
        ResolvedCaller caller = admin.parts.callers().withoutPlan(policy, hints);
        String id = CallerName.idOf(caller.bucket());
        Optional<CallerCalls> seen = recentCalls(id);
        Optional<Limits> plan = seen.flatMap(CallerLookup::planLimits).or(() -> resolvePlanLimits(hints));
        String shown = seen.map(CallerCalls::caller)
                .orElseGet(() -> CallerName.of(hints.sources(), false, caller).shown());
        return new ManagedCaller(admin, operator, policy.name(), id, shown, plan);
    }

    /** What an override or a plan bean gives the caller. It ignores any limit that an operator has set. */
    private Optional<Limits> resolvePlanLimits(CallerHints hints) {
        Policy withoutOwnLimits = policy.with(LiveCallers.of(true, Map.of()));
        Limits limits = admin.parts
                .callers()
                .resolve(withoutOwnLimits, hints, Origin.NOWHERE)
                .join()
                .limits();
        return limits.equals(policy.perKeyLimits()) ? Optional.empty() : Optional.of(limits);
    }

    private Optional<CallerCalls> recentCalls(String id) {
        return operator.report().caller(policy.name(), id);
    }

    private CallerHints anyCaller() {
        return CallerHints.of(admin.parts.keySources().apply(policy), null);
    }

    private static Optional<Limits> planLimits(CallerCalls seen) {
        return Optional.of(seen.planLimit()).filter(text -> !text.isEmpty()).map(LimitSyntax::parse);
    }
}
