package dev.ratelimit.runtime.limiter;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.limiter.fair.FairPolicies;
import dev.ratelimit.runtime.limiter.fair.FairUse;
import dev.ratelimit.runtime.policy.Mode;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides calls: each passes all the buckets of all its policies, or is refused and charged nothing. All threads share
 * it, and each call keeps its own state in an {@link Acquisition}.
 */
public final class Limiter {
    final Buckets store;
    final Clock clock;
    private final Timer timer;
    final WaitQueues queues;

    final SlotQueues slots;
    final Retries retries;
    final Thresholds thresholds;
    final DecisionListener listener;
    private final FairPolicies fair;

    private final CallerResolver callers;
    private final long maxKeys;
    private final Map<String, KnownCallers> knownCallers = new ConcurrentHashMap<>();

    /**
     * @param nodes how many use the store
     * @param maxKeys bounds what is remembered about callers
     */
    public Limiter(
            Buckets store,
            IntSupplier nodes,
            Clock clock,
            Timer timer,
            CallerResolver callers,
            List<DecisionListener> listeners,
            long maxKeys) {
        this.store = store;
        this.clock = clock;
        this.queues = new WaitQueues(store, clock, timer);
        this.retries = new Retries(timer);
        this.fair = new FairPolicies(clock, timer, nodes, maxKeys);
        this.timer = timer;
        this.callers = callers;
        this.listener = new Listeners(listeners);
        this.slots = new SlotQueues(clock, timer);
        this.thresholds = new Thresholds(store, listener);

        this.maxKeys = maxKeys;
    }

    /**
     * Completes when the call may start or is refused; inline, if nothing had to be waited for. It fails only if the
     * application's code does, while it is asked about the caller. Cancelling it gives back what the call has taken, and
     * passes its turn in a queue to the next.
     */
    public CompletableFuture<LimitResult> acquire(List<LimitRequest> requests, Origin origin) {
        DecisionListener ofThisCall = listener.forThisCall();
        List<Ticket> tickets = new ArrayList<>(requests.size());
        for (int i = 0; i < requests.size(); i++) {
            LimitRequest request = requests.get(i);
            Policy policy = request.policy();
            CompletableFuture<ResolvedCaller> caller =
                    policy.isActive() ? callers.resolve(policy, request.hints(), origin) : null;
            Ticket ticket = new Ticket(clock, request, caller);
            if (requests.size() == 1 && policy.isEnforced() && caller != null && Acquisition.hasValue(caller)) {
                LimitResult.Refused refused = rememberedRefusal(ticket);
                if (refused != null) {
                    ofThisCall.refused(refused);
                    return completedFuture(refused);
                }
            }
            tickets.add(ticket);
        }
        // Nothing is taken before here, since asking who the caller is may throw.
        for (int i = 0; i < tickets.size(); i++) {
            Ticket ticket = tickets.get(i);
            if (ticket.policy().isShadow()) {
                // It decides by itself and in its own time, so that it cannot touch the call.
                ticket.shadowAcquisition = new Acquisition(this, ofThisCall, List.of(ticket), Mode.SHADOW).start();
            }
        }
        return new Acquisition(this, ofThisCall, tickets, Mode.ENFORCE).start();
    }

    /**
     * The refusal that an {@link Acquisition} would give a call with this one request, if this node remembers that the
     * caller's own bucket is empty. It is a shorter way to the same answer, for floods. A reserve and fair use must see every call, so they have none.
     */
    LimitResult.@Nullable Refused rememberedRefusal(Ticket ticket) {
        Policy policy = ticket.policy();
        ResolvedCaller caller = ticket.caller();
        if (!store.remembersRefusals()
                || policy.reservePercent() > 0
                || policy.fair()
                || caller.isExempt()
                || caller.unknown() != ResolvedCaller.Unknown.NOTHING
                || caller.missing() != null
                || !caller.limits().hasBucket()) {
            return null;
        }
        long now = clock.nanos();
        Op.Take take = ticket.take(caller.limits(), 0);
        Decision.Refused own = store.knownRefusal(policy.bucket(caller.bucket(), caller.limits(), clock), take, now);
        Limits global = policy.globalLimits();
        if (own == null || own.isOnlyForOpenCalls(take, now) || ticket.permanentRefusal() != null) {
            return null;
        }
        Decision.Refused later = global.hasBucket()
                ? store.knownRefusal(policy.bucket(policy.globalKey(), global, clock), take, now)
                : null;
        LimitResult.Refused refused = ticket.refusal(false, take, own, now)
                .withRetryAfterAtLeast(later == null ? 0 : later.retryAfterNanos());
        return refused.startsLockout(clock) ? null : refused;
    }

    /** Runs the action when others have waited long enough for a call from code to say how it went. */
    public void afterSilence(Runnable action) {
        timer.at(clock.nanos() + Retries.SILENT_CALL_NANOS, action);
    }

    /** The calls of this policy that wait in a queue on this node. */
    public int waiting(String policy) {
        return queues.waiting(policy) + slots.waiting(policy);
    }

    public FairPolicies fair() {
        return fair;
    }

    /** Forgets which callers are known or regular. */
    public void forgetCallers() {
        knownCallers.clear();
        fair.clear();
    }

    /** Refuses every call that waits in a queue, now or from now on. */
    public void shutDown() {
        queues.close();
        slots.close();
        retries.close();
    }

    /** The call's part in the global bucket, some of which a reserve or fair use may keep from it. */
    Charge globalCharge(Ticket ticket, long nowNanos) {
        Policy policy = ticket.policy();
        BucketKey caller = ticket.caller().bucket();
        Limits limits = policy.globalLimits();
        if (policy.fair() && limits.firstRate() > 0) {
            FairUse.RankedCall call =
                    fair.of(policy.globalKey()).rank(caller, ticket.tokens(), limits.firstRate(), nowNanos);
            // A tier goes by the level that the call finds, so a large cost is not refused in a half-empty bucket.
            int reserved = Math.max(0, call.reservedPercent() - limits.percentTakenBy(ticket.tokens()));
            return new Charge(this, ticket, policy.globalKey(), limits, reserved, call);
        }
        boolean mayUseReserve =
                policy.reservePercent() == 0 || knownCallers(policy).isKnown(caller, policy.knownAfter(), nowNanos);
        return new Charge(this, ticket, policy.globalKey(), limits, mayUseReserve ? 0 : policy.reservePercent(), null);
    }

    KnownCallers knownCallers(Policy policy) {
        return knownCallers.computeIfAbsent(policy.name(), name -> new KnownCallers(maxKeys));
    }
}
