package dev.ratelimit.runtime.limiter;

import dev.ratelimit.Lockout;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.policy.Policy;
import java.time.Duration;

/** A lockout that this node has started. */
public record StartedLockout(Policy source, ResolvedCaller resolved) implements Lockout {
    @Override
    public String policy() {
        return source.name();
    }

    @Override
    public String caller() {
        return resolved.text();
    }

    @Override
    public Duration duration() {
        return source.lockout();
    }

    @Override
    public boolean isShadow() {
        return source.isShadow();
    }

    /** Leaves out the caller's key, which may be a secret. */
    @Override
    public String toString() {
        return "Lockout[policy=" + policy() + ", duration=" + duration() + "]";
    }
}
