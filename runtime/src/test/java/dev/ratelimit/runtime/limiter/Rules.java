package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;

/** A policy written as in the configuration, for tests below the gate. */
public record Rules(Policy policy, Allowance perKey) {

    public static Rules of(String perKey, String global) {
        return of("test", perKey, global, null);
    }

    public static Rules of(String name, String perKey, String global, Reserve reserve) {
        return new Rules(
                new Policy(
                        name,
                        BucketKey.global((long) name.hashCode() << 32, 0),
                        LimitSyntax.parse(global),
                        false,
                        Policy.WhenStoreFails.SHARE,
                        reserve),
                LimitSyntax.parse(perKey));
    }

    public static Limits limits(String text) {
        return ((Allowance.Limited) LimitSyntax.parse(text)).limits();
    }

    public Rules whenStoreFails(Policy.WhenStoreFails what) {
        return new Rules(
                new Policy(policy.name(), policy.globalKey(), policy.global(), false, what, policy.reserve()), perKey);
    }

    public BucketKey key(long caller) {
        return BucketKey.perKey(
                caller * 0x9E3779B97F4A7C15L, (long) policy.name().hashCode() << 1);
    }

    public Claim claim(long caller, long cost) {
        return new Claim(policy, key(caller), perKey, cost, Limit.FOREVER);
    }

    public List<Claim> call(long caller) {
        return List.of(claim(caller, 1));
    }
}
