package dev.ratelimit.runtime.gate;

import dev.ratelimit.Permit;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An admitted call, with one holding for each policy that it named.
 *
 * @param site the method that holds it as its permit, if the request may also have paid policies of its path
 */
public record Pass(List<Holding> holdings, @Nullable Site site) implements Verdict, Permit {

    public Pass(List<Holding> holdings) {
        this(holdings, null);
    }

    @Override
    public void settle(long actualCost) {
        Stream<Guard> own = site == null
                ? holdings.stream().map(Holding::guard)
                : site.uses().stream().map(Site.Use::guard);
        List<String> policies = own.map(Guard::name).distinct().toList();
        if (policies.size() > 1) {
            throw new IllegalStateException("This permit is for several policies. Use settle(policy, actualCost)");
        }
        settle(policies.get(0), actualCost);
    }

    /** A request may hold one policy twice: what its path paid, and the rest of its endpoint's cost. */
    @Override
    public void settle(String policy, long actualCost) {
        if (actualCost < 0) {
            throw new IllegalArgumentException("A cost cannot be negative: " + actualCost);
        }
        List<Holding> held = holdings.stream()
                .filter(holding -> holding.guard().name().equals(policy))
                .toList();
        if (held.isEmpty()) {
            throw new IllegalArgumentException("This permit is not for policy '" + policy + "'");
        }
        long left = actualCost;
        for (int i = 0; i < held.size(); i++) {
            long part = i == held.size() - 1 ? left : Math.min(left, held.get(i).cost());
            held.get(i).settle(part);
            left -= part;
        }
    }

    @Override
    public Duration waited() {
        return Duration.ofNanos(holdings.stream()
                .map(Holding::ticket)
                .mapToLong(ticket -> ticket == null ? 0 : ticket.waitedNanos())
                .sum());
    }

    /** The call did not run after all. */
    public void release() {
        holdings.forEach(holding -> holding.settle(0));
    }

    /** The call ended well, so policies that count only failures give their tokens back. */
    public void succeeded() {
        for (Holding holding : holdings) {
            if (holding.guard().spec().countFailures()) {
                holding.settle(0);
            }
        }
    }
}
