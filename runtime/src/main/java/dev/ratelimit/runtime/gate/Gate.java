package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Ticket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Identifies a call's caller under each of its policies, and puts the call to the limiter. */
public final class Gate {

    private final Limiter limiter;
    private final Watcher watcher;

    public Gate(Limiter limiter, Watcher watcher) {
        this.limiter = limiter;
        this.watcher = watcher;
    }

    /**
     * Completes when the call may start or is refused; inline, if nothing had to be waited for. Cancelling it gives up
     * the call.
     */
    public CompletableFuture<Verdict> enter(List<Demand> demands, Origin origin) {
        Entry entry = new Entry(limiter, watcher, demands.size());
        for (int i = 0; i < demands.size(); i++) {
            Demand demand = demands.get(i);
            Holding holding = new Holding(demand);
            Guard guard = demand.guard();
            if (guard.active() && guard.isShadow()) {
                holding.holdInShadow(rehearse(demand, origin));
            }
            entry.add(holding, guard.isEnforced() ? guard.identifier().identify(demand.given(), origin) : null);
        }
        return entry.start();
    }

    /** A shadow policy decides by itself and in its own time, so that it cannot touch the call. */
    private CompletableFuture<@Nullable Ticket> rehearse(Demand demand, Origin origin) {
        Holding holding = new Holding(demand);
        Entry entry = new Entry(limiter, watcher, 1);
        entry.add(holding, demand.guard().identifier().identify(demand.given(), origin));
        return entry.start().thenApply(verdict -> holding.ticket());
    }
}
