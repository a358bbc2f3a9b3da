package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.CallerHints;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.caller.Resolvers;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.Settings;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.policy.PolicyNames;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.Timer;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.util.List;
import java.util.stream.Stream;

/** A policy written as in the configuration, and requests to it from numbered callers. */
public record Rules(Policy policy, List<String> properties) {
    public static final CallerResolver CALLERS = new CallerResolver(Resolvers.NONE, 64);

    public static Rules of(String perKey, String global) {
        return of("test", perKey, global);
    }

    /** @param more further properties of the policy, such as {@code mode=shadow} */
    public static Rules of(String name, String perKey, String global, String... more) {
        return read(
                name,
                Stream.concat(Stream.of("per-key=" + perKey, "global=" + global), Stream.of(more))
                        .toList());
    }

    public static Limits limits(String text) {
        return LimitSyntax.parse(text);
    }

    public static Limiter limiter(Buckets store, Clock clock, Timer timer) {
        return new Limiter(store, () -> 1, clock, timer, CALLERS, List.of(), 10_000);
    }

    public Rules whenStoreFails(OnStoreFailure what) {
        return read(
                policy.name(),
                Stream.concat(properties.stream(), Stream.of("on-store-failure=" + what))
                        .toList());
    }

    public Limits perKey() {
        return policy.perKeyLimits();
    }

    public ResolvedCaller caller(long caller) {
        return CALLERS.resolve(policy, request(caller, 1).hints(), Origin.NOWHERE)
                .join();
    }

    public BucketKey key(long caller) {
        return caller(caller).bucket();
    }

    public BucketRef bucket(long caller, Clock clock) {
        return policy.bucket(key(caller), perKey(), clock);
    }

    public LimitRequest request(long caller, long cost) {
        CallerHints hints = new CallerHints(policy.keySources(false), null, List.of("caller-" + caller), null, null);
        return LimitRequest.of(policy, hints).withCost(cost);
    }

    public List<LimitRequest> call(long caller) {
        return List.of(request(caller, 1));
    }

    private static Rules read(String name, List<String> properties) {
        SmallRyeConfigBuilder config = new SmallRyeConfigBuilder();
        properties.stream()
                .map(property -> property.split("=", 2))
                .forEach(pair -> config.withDefaultValue(PolicyNames.property(name, pair[0]), pair[1]));
        return new Rules(Settings.read(config.build()).policies().get(name), properties);
    }
}
