package dev.ratelimit.runtime.caller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.ratelimit.Plan;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.policy.Overrides;
import dev.ratelimit.runtime.policy.PlanSource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Finds the limits of a caller's own bucket: what an operator has set, else an override, else a plan, else {@code per-key}. */
final class PlanPicker {
    private static final int MAX_PARSED = 10_000;

    /** @param plan null if the limits are no plan's */
    private record Picked(Limits limits, @Nullable String plan) {
        ResolvedCaller applyTo(ResolvedCaller caller) {
            return caller.with(limits, plan);
        }
    }

    private final Resolvers resolvers;
    private final int ipv6Prefix;
    private final LoadingCache<String, Limits> parsed = Caffeine.newBuilder()
            .maximumSize(MAX_PARSED)
            .executor(Runnable::run)
            .build(LimitSyntax::parse);

    PlanPicker(Resolvers resolvers, int ipv6Prefix) {
        this.resolvers = resolvers;
        this.ipv6Prefix = ipv6Prefix;
    }

    /** @param caller has the policy's {@code per-key} limits so far */
    CompletableFuture<ResolvedCaller> pick(
            Policy policy, ResolvedCaller caller, CallerHints hints, Origin origin, User user) {
        Limits override = override(policy, caller);
        if (override != null) {
            return completedFuture(caller.with(override, null));
        }
        if (hints.plan() != null) {
            return completedFuture(named(policy, hints.plan()).applyTo(caller));
        }
        if (policy.plans().from().isEmpty()) {
            return completedFuture(caller);
        }
        return askSources(policy, 0, new CallerView(policy.name(), origin, user, caller.first()))
                .handle((picked, failure) -> failure == null ? picked.applyTo(caller) : withoutPlan(caller));
    }

    private @Nullable Limits override(Policy policy, ResolvedCaller caller) {
        Limits own = policy.liveCallers().ownLimits().get(caller.bucket());
        if (own != null) {
            return own;
        }
        Overrides overrides = policy.plans().overrides();
        if (caller.first() != null) {
            return overrides.byText().get(caller.first());
        }
        return caller.address() == null || overrides.byAddress().isEmpty()
                ? null
                : overrides.byAddress().get(caller.address().grouped(ipv6Prefix));
    }

    /** Uses another bucket. Under other limits the caller's own would forget what only the plan counts, such as a daily total. */
    private static ResolvedCaller withoutPlan(ResolvedCaller caller) {
        return new ResolvedCaller(
                BucketKey.perKey(caller.bucket().high(), ~caller.bucket().low()),
                caller.first(),
                caller.address(),
                caller.missing(),
                caller.limits(),
                null,
                caller.limits().equals(Limits.UNLIMITED)
                        ? ResolvedCaller.Status.PLAN_UNKNOWN
                        : ResolvedCaller.Status.LIMITED);
    }

    private CompletableFuture<Picked> askSources(Policy policy, int index, CallerView caller) {
        if (index == policy.plans().from().size()) {
            return completedFuture(new Picked(policy.perKeyLimits(), null));
        }
        PlanSource source = policy.plans().from().get(index);
        if (source.kind() == PlanSource.Kind.BEAN) {
            return resolvers
                    .plan(source.name(), caller, plan -> limitsOf(policy, plan))
                    .thenCompose(
                            picked -> picked != null ? completedFuture(picked) : askSources(policy, index + 1, caller));
        }
        String plan = source.kind() == PlanSource.Kind.CLAIM
                ? planAmong(policy, caller.who().claimValues(source.name()))
                : caller.hasRole(source.name()) ? source.name() : null;
        return plan != null ? completedFuture(named(policy, plan)) : askSources(policy, index + 1, caller);
    }

    /** The first that is one of the policy's plans, or else the first. */
    private static @Nullable String planAmong(Policy policy, List<String> names) {
        return names.stream()
                .filter(name -> named(policy, name).plan() != null)
                .findFirst()
                .orElse(names.isEmpty() ? null : names.get(0));
    }

    private Picked limitsOf(Policy policy, Plan plan) {
        return plan.limits()
                .map(text -> new Picked(parsed.get(text), null))
                .orElseGet(() -> named(policy, plan.name().orElseThrow()));
    }

    private static Picked named(Policy policy, String plan) {
        String name = plan.strip().toLowerCase(Locale.ROOT);
        Limits limits = policy.plans().byName().get(name);
        return limits == null ? new Picked(policy.perKeyLimits(), null) : new Picked(limits, name);
    }
}
