package dev.ratelimit.runtime.entry.api;

import dev.ratelimit.Permit;
import dev.ratelimit.runtime.limiter.LimitResult;
import java.time.Duration;

/** A permit that code has acquired, and so has to close. */
record PermitImpl(LimitResult.Admitted admitted) implements Permit {
    @Override
    public void settle(long actualCost) {
        admitted.settle(actualCost);
    }

    @Override
    public void settle(String policy, long actualCost) {
        admitted.settle(policy, actualCost);
    }

    @Override
    public Duration waited() {
        return admitted.waited();
    }

    @Override
    public void close() {
        admitted.end();
    }
}
