package dev.ratelimit.runtime.entry.api;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallPermit;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.CurrentScope;
import dev.ratelimit.runtime.entry.EntryPoint;
import dev.ratelimit.runtime.entry.RunningMethod;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.policy.Policy;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Supplier;

/** The injectable limiter. */
@Singleton
public class RateLimiterImpl implements RateLimiter {
    final Engine engine;
    final Supplier<CallScope> scopes;
    final CodePermits permits;

    @Inject
    RateLimiterImpl(Engine engine, CurrentScope scopes) {
        this(engine, (Supplier<CallScope>) scopes::get);
    }

    /** For an engine that runs without a container, and so without requests. */
    public RateLimiterImpl(Engine engine) {
        this(engine, () -> CallScope.open(Origin.NOWHERE, EntryPoint.NONE));
    }

    private RateLimiterImpl(Engine engine, Supplier<CallScope> scopes) {
        this.engine = engine;
        this.scopes = scopes;
        this.permits = new CodePermits(engine);
    }

    @Override
    public Call policy(String name) {
        Policy policy = engine.policies().get(name);
        return new CallImpl(
                this, LimitRequest.of(policy, CallerHints.of(engine.methods().keySources(policy), null)), List.of());
    }

    @Override
    public Permit currentPermit() {
        RunningMethod running = RunningMethod.INNERMOST.get();
        CallPermit permit = (running != null ? running.scope() : scopes.get()).permit();
        if (running == null && permit.tickets().isEmpty()) {
            throw new IllegalStateException(
                    "No @RateLimited method is running on this thread. Take the permit in the method's body");
        }
        return permit;
    }
}
