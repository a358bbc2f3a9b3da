package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.caller.Identified;
import dev.ratelimit.runtime.limiter.Claim;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Outcome;
import dev.ratelimit.runtime.limiter.Ticket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One call at the gate, and the future of its verdict. If it is cancelled, the limiter's future is too; and if that had
 * already admitted the call, the tokens go back.
 */
final class Entry extends CompletableFuture<Verdict> {

    private final Limiter limiter;
    private final Watcher watcher;
    private final List<Holding> holdings;
    /** For each holding; null where the policy has no say in this verdict. */
    private final List<@Nullable CompletableFuture<Identified>> callers;

    Entry(Limiter limiter, Watcher watcher, int policies) {
        this.limiter = limiter;
        this.watcher = watcher;
        this.holdings = new ArrayList<>(policies);
        this.callers = new ArrayList<>(policies);
    }

    void add(Holding holding, @Nullable CompletableFuture<Identified> caller) {
        holdings.add(holding);
        callers.add(caller);
    }

    Entry start() {
        for (int i = 0; i < callers.size(); i++) {
            CompletableFuture<Identified> caller = callers.get(i);
            if (caller != null && (!caller.isDone() || caller.isCompletedExceptionally())) {
                caller.thenRun(this::start).exceptionally(failure -> {
                    completeExceptionally(failure);
                    return null;
                });
                return this;
            }
        }
        if (!isDone()) {
            acquire();
        }
        return this;
    }

    private void acquire() {
        List<Claim> claims = new ArrayList<>(holdings.size());
        for (int i = 0; i < holdings.size(); i++) {
            Identified caller = limited(i);
            if (caller != null) {
                Claim claim = holdings.get(i).demand().claim(caller);
                if (caller.standing() == Identified.Standing.UNDECIDED) {
                    decided(new Outcome.Refused(claim, false, Outcome.Cause.STORE_FAILED, 0, null));
                    return;
                }
                claims.add(claim);
            }
        }
        CompletableFuture<Outcome> outcome = limiter.acquire(claims);
        if (outcome.isDone()) {
            decided(outcome.join());
        } else {
            outcome.thenAccept(this::decided);
            whenComplete((verdict, cancelled) -> {
                if (cancelled != null) {
                    outcome.cancel(false);
                }
            });
        }
    }

    private void decided(Outcome outcome) {
        Pass pass = new Pass(holdings);
        int next = 0;
        for (int i = 0; i < holdings.size(); i++) {
            Identified caller = limited(i);
            Holding holding = holdings.get(i);
            if (caller != null && outcome instanceof Outcome.Admitted admitted) {
                Ticket ticket = admitted.tickets().get(next++);
                holding.hold(ticket);
                watcher.admitted(holding.guard(), ticket.waitedNanos());
            } else if (caller != null
                    && outcome instanceof Outcome.Refused refused
                    && refused.claim().policy().name().equals(holding.guard().name())) {
                Denial denial = new Denial(holding.guard(), refused, caller.key());
                pass.release();
                watcher.refused(denial);
                complete(denial);
                return;
            }
        }
        if (!complete(pass)) {
            pass.release();
        }
    }

    /** The caller under the policy at this index, if that policy limits it. */
    private @Nullable Identified limited(int index) {
        CompletableFuture<Identified> future = callers.get(index);
        Identified caller = future == null ? null : future.join();
        return caller == null || caller.standing() == Identified.Standing.EXEMPT ? null : caller;
    }
}
