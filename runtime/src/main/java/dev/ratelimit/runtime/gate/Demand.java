package dev.ratelimit.runtime.gate;

import dev.ratelimit.runtime.caller.Given;
import dev.ratelimit.runtime.caller.Identified;
import dev.ratelimit.runtime.limiter.Claim;

/** What a call asks of one policy, before it is known who is calling. */
public record Demand(Guard guard, Given given, long cost, long maxWaitNanos) {

    public Demand withCost(long newCost) {
        return new Demand(guard, given, newCost, maxWaitNanos);
    }

    public Demand withMaxWait(long nanos) {
        return new Demand(guard, given, cost, nanos);
    }

    public Demand with(Given newGiven) {
        return new Demand(guard, newGiven, cost, maxWaitNanos);
    }

    Claim claim(Identified caller) {
        return new Claim(guard.policy(), caller.key().bucket(), caller.limits(), cost, maxWaitNanos);
    }
}
