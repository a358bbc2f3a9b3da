package dev.ratelimit.runtime.limiter;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.store.Answer;
import dev.ratelimit.runtime.store.BucketStore;
import dev.ratelimit.runtime.store.Clock;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides calls: each passes all the buckets of all its claims, or is refused and charged nothing. */
public final class Limiter {

    private final BucketStore store;
    private final Clock clock;
    private final WaitingRoom waitingRoom;

    public Limiter(BucketStore store, Clock clock, Timer timer) {
        this.store = store;
        this.clock = clock;
        this.waitingRoom = new WaitingRoom(timer);
    }

    /**
     * Completes when the call may start or is refused; inline, if nothing had to be waited for. It never fails.
     * Cancelling it gives back what the call has taken, and passes its turn in a queue to the next.
     */
    public CompletableFuture<Outcome> acquire(List<Claim> claims) {
        long now = clock.nanos();
        Ticket[] tickets = new Ticket[claims.size()];
        Step[] steps = new Step[2 * tickets.length];
        int count = 0;
        for (int i = 0; i < tickets.length; i++) {
            Claim claim = claims.get(i);
            Policy policy = claim.policy();
            Outcome.Refused hopeless = hopeless(claim);
            if (hopeless != null) {
                return completedFuture(hopeless);
            }
            tickets[i] = new Ticket(this, claim);
            if (claim.perKey() instanceof Allowance.Limited own) {
                insert(steps, count++, tickets[i].add(claim.caller(), own.limits(), 0));
            }
            if (policy.global() instanceof Allowance.Limited global) {
                int kept = policy.reserve() == null ? 0 : policy.reserve().keptFrom(claim.caller(), now);
                insert(steps, count++, tickets[i].add(policy.globalKey(), global.limits(), kept));
            }
        }
        List<Ticket> all = tickets.length == 1 ? List.of(tickets[0]) : List.of(tickets);
        return new Acquisition(this, all, steps, count, now).start();
    }

    /**
     * The refusal that {@link #acquire} would give a call with this one claim, if this node remembers that the caller's own
     * bucket is empty. It is a shorter way to the same answer, for floods.
     */
    public Outcome.@Nullable Refused rememberedRefusal(Claim claim) {
        Policy policy = claim.policy();
        if (!store.remembersRefusals()
                || policy.reserve() != null
                || !(claim.perKey() instanceof Allowance.Limited own)) {
            return null;
        }
        long now = clock.nanos();
        Charge charge = new Charge(claim.cost(), claim.maxWaitNanos(), 0);
        Answer known = store.knownRefusal(policy.bucket(claim.caller(), own.limits()), charge, now);
        if (known == null || hopeless(claim) != null) {
            return null;
        }
        Answer later = policy.global() instanceof Allowance.Limited global
                ? store.knownRefusal(policy.bucket(policy.globalKey(), global.limits()), charge, now)
                : null;
        long wait = Math.max(known.retryAfterNanos(), later == null ? 0 : later.retryAfterNanos());
        return new Outcome.Refused(claim, false, Outcome.Cause.EXHAUSTED, wait, known);
    }

    /** The calls of this policy that wait in a queue on this node. */
    public int waiting(String policy) {
        return waitingRoom.waiting(policy);
    }

    /** Refuses every call that waits in a queue, now or from now on. */
    public void shutDown() {
        waitingRoom.close();
    }

    private static Outcome.@Nullable Refused hopeless(Claim claim) {
        Outcome.Refused own = hopeless(claim, claim.perKey(), false);
        return own != null ? own : hopeless(claim, claim.policy().global(), true);
    }

    private static Outcome.@Nullable Refused hopeless(Claim claim, Allowance allowance, boolean global) {
        if (allowance == Allowance.Fixed.BLOCKED) {
            return new Outcome.Refused(claim, global, Outcome.Cause.BLOCKED, 0, null);
        }
        if (allowance instanceof Allowance.Limited limited
                && !limited.limits().canEverFit(claim.cost(), claim.maxWaitNanos())) {
            return new Outcome.Refused(claim, global, Outcome.Cause.NEVER_FITS, 0, null);
        }
        return null;
    }

    private static void insert(Step[] steps, int count, Step step) {
        int at = count;
        for (; at > 0 && steps[at - 1].rank() > step.rank(); at--) {
            steps[at] = steps[at - 1];
        }
        steps[at] = step;
    }

    BucketStore store() {
        return store;
    }

    Clock clock() {
        return clock;
    }

    WaitingRoom waitingRoom() {
        return waitingRoom;
    }
}
