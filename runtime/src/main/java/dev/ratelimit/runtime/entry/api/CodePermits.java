package dev.ratelimit.runtime.entry.api;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.Permit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallOutcome;
import dev.ratelimit.runtime.entry.CallPermit;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.policy.Policy;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Makes the permits that code acquires, and ends those that it leaves alone.
 *
 * <p>Code has to close its permits only where the application's own limits have slots. But an operator may add a concurrency limit to any
 * policy. Under such a limit, a permit keeps its slot only if this policy's permits are known to be closed: one has been, and none has
 * been dropped while it had a slot. Otherwise the slot is free again as soon as the call is admitted. Only the very first
 * such permit gets a moment to show that it is closed.
 */
final class CodePermits {

    private static final class Dropped {
        static final Cleaner CLEANER = Cleaner.create();
    }

    private final Engine engine;

    /** By the policy's name. A policy that is not here has had no permit closed yet. */
    private final Map<String, Boolean> closesPermits = new ConcurrentHashMap<>();

    private final Set<String> hadFirstPermit = ConcurrentHashMap.newKeySet();

    CodePermits(Engine engine) {
        this.engine = engine;
    }

    Permit of(CallScope scope) {
        List<Ticket> tickets = scope.permit().tickets();
        if (scope.awaitsOutcome()) {
            engine.limiter().afterSilence(() -> scope.judge(CallOutcome.FAILURE));
        }
        AtomicBoolean closed = new AtomicBoolean();
        Permit permit = new CallPermit(tickets, null, () -> {
            closed.set(true);
            tickets.forEach(ticket -> closesPermits.putIfAbsent(ticket.policy().name(), true));
            scope.end(CallOutcome.FAILURE);
        });
        if (scope.hasSlot() && tickets.stream().noneMatch(this::expectsSlots)) {
            limitSlot(
                    scope,
                    permit,
                    closed,
                    tickets.stream().map(ticket -> ticket.policy().name()).toList());
        }
        return permit;
    }

    /** Decides how long a permit keeps a slot that only an operator's limit asks for. */
    private void limitSlot(CallScope scope, Permit permit, AtomicBoolean closed, List<String> policies) {
        if (policies.stream().allMatch(policy -> closesPermits.getOrDefault(policy, false))) {
            Dropped.CLEANER.register(permit, () -> {
                if (!closed.get()) {
                    policies.forEach(policy -> closesPermits.put(policy, false));
                    scope.close();
                }
            });
        } else if (hadFirstPermit.addAll(policies)) {
            engine.limiter().afterSilence(scope::close);
        } else {
            scope.close();
        }
    }

    /** Whether the application's own limits for this caller have slots. */
    private boolean expectsSlots(Ticket ticket) {
        if (!ticket.neededSlot()) {
            return false;
        }
        Policy live = ticket.policy();
        Policy configured = requireNonNull(engine.settings().policies().get(live.name()));
        Limits own = ticket.caller().limits();
        boolean byOperator = own.equals(live.perKeyLimits())
                || live.liveCallers().ownLimits().containsKey(ticket.caller().bucket());
        return configured.globalLimits().hasConcurrency()
                || (byOperator ? configured.perKeyLimits() : own).hasConcurrency();
    }
}
