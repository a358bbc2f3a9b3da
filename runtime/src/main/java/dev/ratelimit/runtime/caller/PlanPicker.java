package dev.ratelimit.runtime.caller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.ratelimit.Plan;
import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.PlanSource;
import dev.ratelimit.runtime.config.PolicySpec;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the limits of a caller's own bucket under one policy: an override, else a plan, else {@code per-key}. */
final class PlanPicker {

    private static final int MAX_PARSED = 1000;

    private final PolicySpec policy;
    private final Allowance perKey;
    private final Resolvers resolvers;
    private final Map<String, Allowance> byText = new HashMap<>();
    private final Map<Address, Allowance> byAddress = new HashMap<>();
    private final int ipv6Prefix;
    private final LoadingCache<String, Allowance> parsed = Caffeine.newBuilder()
            .maximumSize(MAX_PARSED)
            .executor(Runnable::run)
            .build(LimitSyntax::parse);

    PlanPicker(PolicySpec policy, Keys keys, Resolvers resolvers, int ipv6Prefix) {
        this.policy = policy;
        this.perKey = Objects.requireNonNullElse(policy.perKey(), Allowance.Fixed.UNLIMITED);
        this.resolvers = resolvers;
        this.ipv6Prefix = ipv6Prefix;
        // An override for an address is never text, or a user could claim it by taking that address as a name.
        policy.plans().overrides().forEach((key, limits) -> {
            Address address = Address.parse(key);
            if (address != null) {
                byAddress.put(address.grouped(ipv6Prefix), limits);
            } else {
                byText.put(Objects.requireNonNullElse(keys.clean(key), key), limits);
            }
        });
    }

    /** The caller's limits if no source of plans has to be asked. */
    @Nullable
    Allowance settled(CallerKey key, Given given) {
        Allowance override = null;
        if (key.first() != null && !byText.isEmpty()) {
            override = byText.get(key.first());
        } else if (key.first() == null && key.address() != null && !byAddress.isEmpty()) {
            override = byAddress.get(key.address().grouped(ipv6Prefix));
        }
        if (override != null) {
            return override;
        }
        if (given.plan() != null) {
            return named(given.plan());
        }
        return policy.plans().from().isEmpty() ? perKey : null;
    }

    CompletableFuture<Identified> pick(CallerKey key, Origin origin, User user) {
        return pick(0, new CallerView(policy.name(), origin, user, key.first())).handle((limits, failure) -> {
            if (failure == null) {
                return new Identified(key, limits, Identified.Standing.LIMITED);
            }
            boolean unlimited = perKey == Allowance.Fixed.UNLIMITED;
            // Under other limits the caller's bucket would forget what only the plan counts, such as a daily total.
            BucketKey own = key.bucket();
            CallerKey apart = new CallerKey(BucketKey.perKey(own.high(), ~own.low()), key.first(), key.address());
            return new Identified(
                    apart, perKey, unlimited ? Identified.Standing.UNDECIDED : Identified.Standing.LIMITED);
        });
    }

    private CompletableFuture<Allowance> pick(int index, CallerView caller) {
        if (index == policy.plans().from().size()) {
            return completedFuture(perKey);
        }
        PlanSource source = policy.plans().from().get(index);
        if (source.kind() == PlanSource.Kind.BEAN) {
            return resolvers
                    .plan(source.name(), caller, this::limitsOf)
                    .thenCompose(limits -> limits != null ? completedFuture(limits) : pick(index + 1, caller));
        }
        String plan = source.kind() == PlanSource.Kind.CLAIM
                ? caller.who().claim(source.name())
                : caller.hasRole(source.name()) ? source.name() : null;
        return plan != null ? completedFuture(named(plan)) : pick(index + 1, caller);
    }

    private Allowance limitsOf(Plan plan) {
        return plan.limits().map(parsed::get).orElseGet(() -> named(plan.name().orElseThrow()));
    }

    private Allowance named(String plan) {
        return policy.plans().byName().getOrDefault(plan.strip().toLowerCase(Locale.ROOT), perKey);
    }
}
