package dev.ratelimit.runtime.devui;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.engine.Storage;
import dev.ratelimit.runtime.observe.DecisionCounts;
import dev.ratelimit.runtime.policy.Policy;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The methods that the pages call, each on a worker thread. */
@Singleton
public class RateLimitJsonRpc {

    /** A value, or what is wrong with the input. */
    public record Reply(@Nullable Object value, @Nullable String problem) {}

    public record PoliciesPage(String store, int nodes, boolean failing, List<PolicyView> policies) {}

    /** One value for each source of the policy's key, or else an address. The plan may be empty. */
    public record Who(String policy, List<String> key, String address, String plan) {}

    private final Engine engine;
    private final RateLimiter limiter;
    private final DecisionCounts counts;

    RateLimitJsonRpc(Engine engine, RateLimiter limiter, DecisionCounts counts) {
        this.engine = engine;
        this.limiter = limiter;
        this.counts = counts;
    }

    public int policyCount() {
        return engine.policies().all().size();
    }

    public PoliciesPage overview() {
        Storage storage = engine.storage();
        return new PoliciesPage(
                storage.kind(),
                storage.status().nodes(),
                storage.status().failing(),
                engine.policies().all().stream()
                        .map(policy -> PolicyView.of(policy, engine, counts, globalLevel(policy)))
                        .toList());
    }

    public Reply lookUp(Who who) {
        return reply(() -> PolicyView.Gauge.of(bucketOf(who).peekAndAwait()));
    }

    public Reply reset(Who who) {
        return reply(() -> {
            RateLimiter.Bucket bucket = bucketOf(who);
            bucket.resetAndAwait();
            return PolicyView.Gauge.of(bucket.peekAndAwait());
        });
    }

    public Reply size(Sizing.Form form) {
        return reply(() -> Sizing.of(form));
    }

    public Reply simulate(Scenario.Form form) {
        return reply(() -> Simulator.play(Scenario.of(form)));
    }

    private PolicyView.@Nullable Gauge globalLevel(Policy policy) {
        try {
            return policy.isActive() && policy.globalLimits().hasBucket()
                    ? PolicyView.Gauge.of(limiter.policy(policy.name()).global().peekAndAwait())
                    : null;
        } catch (StoreUnavailableException shownAsFailing) {
            return null;
        }
    }

    private RateLimiter.Bucket bucketOf(Who who) {
        boolean keyed = who.key.stream().anyMatch(part -> !part.isBlank());
        if (!keyed && who.address.isBlank()) {
            throw new IllegalArgumentException("Give the caller's key or address");
        }
        RateLimiter.Call call = limiter.policy(who.policy);
        call = who.address.isBlank() ? call : call.address(who.address.strip());
        call = keyed ? call.key(who.key.stream().map(String::strip).toArray(String[]::new)) : call;
        return who.plan.isBlank() ? call : call.plan(who.plan);
    }

    private static Reply reply(Supplier<Object> answer) {
        try {
            return new Reply(answer.get(), null);
        } catch (IllegalArgumentException | StoreUnavailableException e) {
            return new Reply(null, e.getMessage());
        }
    }
}
