package dev.ratelimit.runtime.entry.api;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.policy.Policy;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A call being put together from code. An application may keep it, so it looks its policies up again each time. */
final class CallImpl extends BucketImpl implements RateLimiter.Call {
    private final LimitRequest request;
    private final List<LimitRequest> others;

    CallImpl(RateLimiterImpl limiter, LimitRequest request, List<LimitRequest> others) {
        super(limiter, request.policy().name());
        this.request = request;
        this.others = others;
    }

    @Override
    public RateLimiter.Call key(String... values) {
        return withHints(request.hints().withKey(request.policy().name(), values));
    }

    @Override
    public RateLimiter.Call address(String address) {
        return withHints(request.hints().withAddress(address));
    }

    @Override
    public RateLimiter.Call plan(String name) {
        return withHints(request.hints().withPlan(name));
    }

    @Override
    public RateLimiter.Call cost(long tokens) {
        if (tokens < 1) {
            throw new IllegalArgumentException("A cost must be at least 1: " + tokens);
        }
        return new CallImpl(limiter, request.withCost(tokens), others);
    }

    @Override
    public RateLimiter.Call maxWait(Duration maxWait) {
        return new CallImpl(limiter, request.withMaxWait(nanos(maxWait)), others);
    }

    @Override
    public RateLimiter.Call and(RateLimiter.Call other) {
        List<LimitRequest> more = Stream.concat(others.stream(), ((CallImpl) other).requests().stream())
                .toList();
        CallImpl both = new CallImpl(limiter, request, more);
        if (both.requests().stream()
                        .map(each -> each.policy().name())
                        .distinct()
                        .count()
                <= more.size()) {
            throw new IllegalArgumentException("A call can name each policy only once");
        }
        return both;
    }

    @Override
    public RateLimiter.Bucket global() {
        return new BucketImpl(limiter, request.policy().name());
    }

    @Override
    public Uni<Permit> acquire() {
        CallScope outer = limiter.scopes.get();
        return Uni.createFrom().deferred(() -> {
            CallScope scope = outer.inner();
            return limiter.engine
                    .admission()
                    .uni(scope, requests())
                    .replaceWith(() -> limiter.permits.of(scope))
                    .onCancellation()
                    .invoke(scope::abandon);
        });
    }

    @Override
    public Permit acquireAndAwait() {
        CallScope scope = limiter.scopes.get().inner();
        List<LimitRequest> requests = requests();
        if (Admission.wouldBlockEventLoop(scope, requests)) {
            throw new IllegalStateException("acquireAndAwait() would block an event loop. Use acquire()");
        }
        limiter.engine.admission().await(scope, requests);
        return limiter.permits.of(scope);
    }

    /** The caller's own bucket, if the policy has such. */
    @Override
    CompletableFuture<FoundBucket> find(Policy policy, Origin origin) {
        if (!policy.limitsCallers()) {
            return super.find(policy, origin);
        }
        CallerResolver callers = limiter.engine.callers();
        CallerHints hints = request.hints();
        CompletableFuture<ResolvedCaller> ofRequest = callers.resolve(policy, hints.unnamed(), origin);
        if (!hints.namesCaller()) {
            return ofRequest.thenApply(caller -> found(policy, caller, false));
        }
        // The request's user, and so its plan, says nothing about another caller, such as one whom an operator resets.
        return callers.resolve(policy, hints, Origin.NOWHERE)
                .thenCombine(
                        ofRequest,
                        (named, current) ->
                                !current.unknown().isKey() && named.bucket().equals(current.bucket())
                                        ? found(policy, current, false)
                                        : found(
                                                policy,
                                                named,
                                                hints.plan() == null
                                                        && policy.plans().needUser()
                                                        && named.limits().equals(policy.perKeyLimits())));
    }

    private FoundBucket found(Policy policy, ResolvedCaller caller, boolean mayHaveOtherPlan) {
        if (caller.unknown() != ResolvedCaller.Unknown.NOTHING) {
            throw new StoreUnavailableException();
        }
        return new FoundBucket(
                policy.bucket(
                        caller.bucket(), caller.limits(), caller.isLoggedIn(request.hints()), limiter.engine.clock()),
                caller.plan(),
                mayHaveOtherPlan);
    }

    private List<LimitRequest> requests() {
        return others.isEmpty()
                ? List.of(current(request))
                : Stream.concat(Stream.of(request), others.stream())
                        .map(this::current)
                        .toList();
    }

    private LimitRequest current(LimitRequest kept) {
        return kept.withPolicy(limiter.engine.policies().get(kept.policy().name()));
    }

    private CallImpl withHints(CallerHints hints) {
        return new CallImpl(limiter, request.withHints(hints), others);
    }
}
