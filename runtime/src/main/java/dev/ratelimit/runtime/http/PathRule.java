package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.Given;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Guard;

/** What a policy with {@code paths} asks, and of which requests. */
record PathRule(Demand demand, PathScope scope) {

    static PathRule of(Guard guard, String rootPath) {
        return new PathRule(
                new Demand(guard, Given.of(guard.keyFromCode(), null), 1, Limit.FOREVER),
                PathScope.of(guard.spec(), rootPath));
    }

    boolean needsUser() {
        return demand.guard().identifier().needsUser(demand.given().sources());
    }
}
