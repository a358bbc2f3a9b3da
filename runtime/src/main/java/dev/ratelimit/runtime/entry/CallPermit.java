package dev.ratelimit.runtime.entry;

import dev.ratelimit.Permit;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.Ticket;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call's tickets as the application sees them.
 *
 * @param method null for a call from code, and for a request that has only been charged for its path
 */
public record CallPermit(List<Ticket> tickets, @Nullable LimitedMethod method, Runnable onClose) implements Permit {

    @Override
    public void settle(long actualCost) {
        List<String> policies = method != null
                ? method.settledPolicies()
                : tickets.stream()
                        .map(ticket -> ticket.policy().name())
                        .distinct()
                        .toList();
        if (policies.size() > 1) {
            throw new IllegalStateException("This permit is for several policies. Use settle(policy, actualCost)");
        }
        settle(policies.get(0), actualCost);
    }

    /** A request may hold one policy twice: what its path paid, and the rest of its endpoint's cost. The last ticket takes any debt. */
    @Override
    public void settle(String policy, long actualCost) {
        if (actualCost < 0) {
            throw new IllegalArgumentException("A cost cannot be negative: " + actualCost);
        }
        List<Ticket> held = tickets.stream()
                .filter(ticket -> ticket.isFor(policy) && !ticket.isReleased())
                .toList();
        if (held.isEmpty() && (method == null || !method.policyNames().contains(policy))) {
            throw new IllegalArgumentException("This permit is not for policy '" + policy + "'");
        }
        for (int i = 0; i < held.size(); i++) {
            LimitRequest part = held.get(i).request();
            long upTo = i == held.size() - 1 ? actualCost : Math.min(actualCost, part.cost());
            held.get(i).settle(Math.max(0, upTo - part.paid()));
        }
    }

    @Override
    public Duration waited() {
        return Duration.ofNanos(tickets.stream()
                .filter(Ticket::counts)
                .mapToLong(Ticket::waitedNanos)
                .sum());
    }

    @Override
    public void close() {
        onClose.run();
    }
}
