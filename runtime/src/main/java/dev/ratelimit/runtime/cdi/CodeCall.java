package dev.ratelimit.runtime.cdi;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.caller.Given;
import dev.ratelimit.runtime.caller.Identifier;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.config.KeySource;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Visit;
import io.smallrye.mutiny.Uni;
import io.vertx.core.Context;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A call being put together from code. */
final class CodeCall extends CodeBucket implements RateLimiter.Call {

    private final Demand demand;
    private final List<Demand> others;
    private final boolean mayQueue;

    CodeCall(CodeLimiter limiter, Demand demand, List<Demand> others, boolean mayQueue) {
        super(limiter);
        this.demand = demand;
        this.others = others;
        this.mayQueue = mayQueue;
    }

    @Override
    public RateLimiter.Call key(String... values) {
        Given given = demand.given();
        if (values.length != given.sources().size()) {
            throw new IllegalArgumentException("The key of policy '" + guard().name() + "' has "
                    + given.sources().size() + " part(s), but " + values.length + " were given");
        }
        for (int i = 0; i < values.length; i++) {
            if (given.sources().get(i).kind() == KeySource.Kind.IP) {
                parseAddress(values[i]);
            }
        }
        // A null is a missing key, as it is in a request.
        List<String> parts = Arrays.asList(values.clone());
        return with(demand.with(new Given(given.sources(), null, parts, given.address(), given.plan())));
    }

    @Override
    public RateLimiter.Call address(String address) {
        Given given = demand.given();
        return with(demand.with(new Given(given.sources(), null, given.values(), parseAddress(address), given.plan())));
    }

    @Override
    public RateLimiter.Call plan(String name) {
        Given given = demand.given();
        return with(demand.with(new Given(given.sources(), null, given.values(), given.address(), name)));
    }

    @Override
    public RateLimiter.Call cost(long tokens) {
        if (tokens < 1) {
            throw new IllegalArgumentException("A cost must be at least 1: " + tokens);
        }
        return with(demand.withCost(tokens));
    }

    @Override
    public RateLimiter.Call maxWait(Duration maxWait) {
        return with(demand.withMaxWait(nanos(maxWait)));
    }

    @Override
    public RateLimiter.Call and(RateLimiter.Call other) {
        CodeCall added = (CodeCall) other;
        List<Demand> more =
                Stream.concat(others.stream(), added.demands().stream()).toList();
        CodeCall both = new CodeCall(limiter, demand, more, mayQueue || added.mayQueue);
        if (both.demands().stream().map(each -> each.guard().name()).distinct().count() <= more.size()) {
            throw new IllegalArgumentException("A call can name each policy only once");
        }
        return both;
    }

    @Override
    public RateLimiter.Bucket global() {
        return new CodeBucket(limiter) {
            @Override
            Guard guard() {
                return demand.guard();
            }

            @Override
            CompletableFuture<Found> find(Visit visit) {
                return findGlobal();
            }
        };
    }

    @Override
    public Uni<Permit> acquire() {
        return limiter.waits()
                .lazily(demands(), limiter.visits().current(), false)
                .map(pass -> pass);
    }

    @Override
    public Permit acquireAndAwait() {
        List<Demand> demands = demands();
        if (Context.isOnEventLoopThread()
                && demands.stream().anyMatch(each -> each.guard().isEnforced())) {
            throw new IllegalStateException("acquireAndAwait() would block an event loop. Use acquire()");
        }
        return limiter.waits().blocking(demands, limiter.visits().current(), false, mayQueue);
    }

    @Override
    Guard guard() {
        return demand.guard();
    }

    @Override
    CompletableFuture<Found> find(Visit visit) {
        if (guard().spec().perKey() == null
                && guard().spec().plans().overrides().isEmpty()) {
            return findGlobal();
        }
        // The request's user, and so its plan, says nothing about another caller, such as one whom an operator resets.
        Identifier identifier = guard().identifier();
        Given given = demand.given();
        Visit unknown = given.namesCaller() ? Visit.NOWHERE : visit;
        return identifier
                .identify(given, unknown)
                .thenCombine(
                        identifier.identify(new Given(given.sources(), null, null, null, given.plan()), visit),
                        (named, current) ->
                                named.key().bucket().equals(current.key().bucket()) ? current : named)
                .thenApply(caller -> new Found(caller.key().bucket(), caller.limits()));
    }

    private CompletableFuture<Found> findGlobal() {
        return completedFuture(
                new Found(guard().policy().globalKey(), guard().policy().global()));
    }

    private List<Demand> demands() {
        return others.isEmpty()
                ? List.of(demand)
                : Stream.concat(Stream.of(demand), others.stream()).toList();
    }

    private CodeCall with(Demand changed) {
        return new CodeCall(limiter, changed, others, mayQueue);
    }

    private static Address parseAddress(String text) {
        Address address = Address.parse(text);
        if (address == null) {
            throw new IllegalArgumentException("Not an IP address: " + text);
        }
        return address;
    }
}
