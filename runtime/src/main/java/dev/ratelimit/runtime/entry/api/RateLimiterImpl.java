package dev.ratelimit.runtime.entry.api;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.CallContext;
import dev.ratelimit.runtime.entry.RequestCharges;
import dev.ratelimit.runtime.entry.RunningMethod;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.policy.Policy;
import jakarta.inject.Singleton;
import java.util.List;

/** The injectable limiter. */
@Singleton
public class RateLimiterImpl implements RateLimiter {
    final Engine engine;
    final CallContext.Provider contexts;

    public RateLimiterImpl(Engine engine, CallContext.Provider contexts) {
        this.engine = engine;
        this.contexts = contexts;
    }

    @Override
    public Call policy(String name) {
        Policy policy = engine.policies().get(name);
        return new CallImpl(
                this, LimitRequest.of(policy, CallerHints.of(engine.methods().keySources(policy), null)), List.of());
    }

    @Override
    public Permit currentPermit() {
        RunningMethod running = RunningMethod.innermost();
        RequestCharges charges = running != null ? null : contexts.current().charges();
        Permit permit = running != null ? running.admitted() : charges != null ? charges.paid() : null;
        if (permit == null) {
            throw new IllegalStateException(
                    "No @RateLimited method is running on this thread. Take the permit in the method's body");
        }
        return permit;
    }
}
