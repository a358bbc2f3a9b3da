package dev.ratelimit.runtime.gate;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.caller.Identified;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Outcome;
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
        if (demands.size() == 1 && demands.get(0).guard().isEnforced()) {
            return enter(demands.get(0), origin);
        }
        Entry entry = new Entry(limiter, watcher.forThisCall(), demands.size());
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

    /** The usual call, with one policy. A caller who is known to be over its limit gets no further than here. */
    private CompletableFuture<Verdict> enter(Demand demand, Origin origin) {
        CompletableFuture<Identified> identified = demand.guard().identifier().identify(demand.given(), origin);
        Identified caller = identified.isDone() && !identified.isCompletedExceptionally() ? identified.join() : null;
        Outcome.Refused refused = caller != null && caller.standing() == Identified.Standing.LIMITED
                ? limiter.rememberedRefusal(demand.claim(caller))
                : null;
        if (caller == null || refused == null) {
            return enter(new Holding(demand), identified);
        }
        Denial denial = new Denial(demand.guard(), refused, caller.key());
        watcher.forThisCall().refused(denial);
        return completedFuture(denial);
    }

    private CompletableFuture<Verdict> enter(Holding holding, CompletableFuture<Identified> caller) {
        Entry entry = new Entry(limiter, watcher.forThisCall(), 1);
        entry.add(holding, caller);
        return entry.start();
    }

    /** A shadow policy decides by itself and in its own time, so that it cannot touch the call. */
    private CompletableFuture<@Nullable Ticket> rehearse(Demand demand, Origin origin) {
        Holding holding = new Holding(demand);
        return enter(holding, demand.guard().identifier().identify(demand.given(), origin.unobtrusive()))
                .thenApply(verdict -> holding.ticket());
    }
}
