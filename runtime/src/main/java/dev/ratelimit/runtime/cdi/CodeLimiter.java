package dev.ratelimit.runtime.cdi;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.caller.Given;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Pass;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.gate.Waits;
import dev.ratelimit.runtime.store.BucketStore;
import dev.ratelimit.runtime.store.Clock;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The injectable limiter. */
@Singleton
public class CodeLimiter implements RateLimiter {

    private final Engine engine;
    private final Visit.Finder visits;
    private final Map<String, Call> calls = new HashMap<>();

    public CodeLimiter(Engine engine, Visit.Finder visits) {
        this.engine = engine;
        this.visits = visits;
        for (Guard guard : engine.guards().all()) {
            Demand demand = new Demand(guard, Given.of(guard.keyFromCode(), null), 1, Limit.FOREVER);
            calls.put(guard.name(), new CodeCall(this, demand, List.of(), guard.mayQueue()));
        }
    }

    @Override
    public Call policy(String name) {
        Call call = calls.get(name);
        return call != null
                ? call
                : requireNonNull(calls.get(engine.guards().named(name).name()));
    }

    @Override
    public Permit currentPermit() {
        Frame frame = Frame.innermost();
        Pass pass = frame != null ? frame.pass() : visits.current().paid();
        if (pass == null) {
            throw new IllegalStateException(
                    "No @RateLimited method is running on this thread. Take the permit in the method's body");
        }
        return pass;
    }

    Waits waits() {
        return engine.waits();
    }

    Visit.Finder visits() {
        return visits;
    }

    BucketStore store() {
        return engine.storage().buckets();
    }

    Clock clock() {
        return engine.clock();
    }
}
