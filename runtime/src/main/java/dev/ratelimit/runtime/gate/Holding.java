package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.limiter.Ticket;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an admitted call holds of one policy. */
public final class Holding {

    private final Demand demand;
    private @Nullable Ticket ticket;
    private @Nullable CompletableFuture<@Nullable Ticket> shadow;

    Holding(Demand demand) {
        this.demand = demand;
    }

    public Guard guard() {
        return demand.guard();
    }

    public long cost() {
        return demand.cost();
    }

    /** Null unless the policy was enforced on this call. */
    public @Nullable Ticket ticket() {
        return ticket;
    }

    /** False too if the demand can never fit, so that it is refused as that and not as a remainder that has to wait. */
    public boolean countsTowards(Demand larger) {
        return guard().name().equals(larger.guard().name())
                && (ticket == null
                        || larger.cost() <= cost()
                        || Stream.of(ticket.claim().perKey(), guard().policy().global())
                                .allMatch(limits -> !(limits instanceof Allowance.Limited limited)
                                        || limited.limits().canEverFit(larger.cost(), larger.maxWaitNanos())));
    }

    public void settle(long actualCost) {
        if (ticket != null) {
            ticket.settle(actualCost);
        } else if (shadow != null) {
            shadow.thenAccept(late -> {
                if (late != null) {
                    late.settle(actualCost);
                }
            });
        }
    }

    Demand demand() {
        return demand;
    }

    void hold(Ticket granted) {
        ticket = granted;
    }

    void holdInShadow(CompletableFuture<@Nullable Ticket> late) {
        shadow = late;
    }
}
