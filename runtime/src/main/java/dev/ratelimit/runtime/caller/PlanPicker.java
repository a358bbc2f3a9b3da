package dev.ratelimit.runtime.caller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.ratelimit.Plan;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.policy.Overrides;
import dev.ratelimit.runtime.policy.OwnLimits;
import dev.ratelimit.runtime.policy.PlanSource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Finds the limits of a caller's own bucket: what an operator has set, else an override, else a plan, else {@code per-key}. */
final class PlanPicker {
    private static final int MAX_PARSED = 10_000;

    private static final int MAX_REMEMBERED = 100_000;

    /** @param limits null for {@code per-key}, which an operator may change */
    private record LastPlan(
            @Nullable Limits limits, @Nullable String name, boolean isKnown) {}

    private static final LastPlan NEVER_ANSWERED = new LastPlan(null, null, false);

    /** What a bean last answered, for when it fails. */
    private final Cache<BucketKey, LastPlan> lastPlans = Caffeine.newBuilder()
            .maximumSize(MAX_REMEMBERED)
            .executor(Runnable::run)
            .build();

    private final Set<String> policiesWithGivenQuota = ConcurrentHashMap.newKeySet();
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
        OwnLimits own = policy.liveCallers().ownLimits().get(caller.bucket());
        if (own == null) {
            return usual(policy, caller, hints, origin, user);
        }
        CompletableFuture<ResolvedCaller> beneath =
                own.arePartial() ? usual(policy, caller, hints, origin, user) : completedFuture(caller);
        return beneath.thenApply(usual -> usual.with(own.inPlaceOf(usual.limits()), usual.plan()));
    }

    private CompletableFuture<ResolvedCaller> usual(
            Policy policy, ResolvedCaller caller, CallerHints hints, Origin origin, User user) {
        Limits override = override(policy, caller);
        if (override != null) {
            return completedFuture(caller.with(override, null));
        }
        if (hints.plan() != null) {
            return completedFuture(onPlan(policy, caller, List.of(hints.plan())));
        }
        if (policy.plans().from().isEmpty()) {
            return completedFuture(caller);
        }
        CompletableFuture<ResolvedCaller> picked =
                askSources(policy, 0, caller, new CallerView(policy.name(), origin, user, caller));
        return policy.plans().asksBean()
                ? picked.handle(
                        (answer, failure) -> failure == null ? remember(policy, caller, answer) : onLastPlan(caller))
                : picked;
    }

    private ResolvedCaller remember(Policy policy, ResolvedCaller caller, ResolvedCaller picked) {
        LastPlan plan = new LastPlan(picked.equals(caller) ? null : picked.limits(), picked.plan(), true);
        if (!plan.equals(lastPlans.getIfPresent(caller.bucket()))) {
            lastPlans.put(caller.bucket(), plan);
            if (picked.limits().hasQuota()) {
                policiesWithGivenQuota.add(policy.name());
            }
        }
        return picked;
    }

    private ResolvedCaller onLastPlan(ResolvedCaller caller) {
        LastPlan last = lastPlans.get(caller.bucket(), bucket -> NEVER_ANSWERED);
        if (!last.isKnown) {
            return caller.withUnknown(ResolvedCaller.Unknown.PLAN);
        }
        return last.limits == null ? caller : caller.with(last.limits, last.name);
    }

    /** Whether the policy's bean has ever given a caller a quota on this node. */
    boolean hasGivenQuota(Policy policy) {
        return policiesWithGivenQuota.contains(policy.name());
    }

    boolean isPlanUnknown(BucketKey bucket) {
        return NEVER_ANSWERED.equals(lastPlans.getIfPresent(bucket));
    }

    private @Nullable Limits override(Policy policy, ResolvedCaller caller) {
        Overrides overrides = policy.plans().overrides();
        if (caller.first() != null) {
            return overrides.byText().get(caller.first());
        }
        return caller.address() == null || overrides.byAddress().isEmpty()
                ? null
                : overrides.byAddress().get(caller.address().grouped(ipv6Prefix));
    }

    private CompletableFuture<ResolvedCaller> askSources(
            Policy policy, int index, ResolvedCaller caller, CallerView view) {
        if (index == policy.plans().from().size()) {
            return completedFuture(caller);
        }
        PlanSource source = policy.plans().from().get(index);
        if (source.kind() == PlanSource.Kind.BEAN) {
            return resolvers
                    .plan(source.name(), view, plan -> onPlan(policy, caller, plan))
                    .thenCompose(picked ->
                            picked != null ? completedFuture(picked) : askSources(policy, index + 1, caller, view));
        }
        List<String> names = source.kind() == PlanSource.Kind.CLAIM
                ? view.who().claimValues(source.name())
                : view.hasRole(source.name()) ? List.of(source.name()) : List.of();
        return names.isEmpty()
                ? askSources(policy, index + 1, caller, view)
                : completedFuture(onPlan(policy, caller, names));
    }

    private ResolvedCaller onPlan(Policy policy, ResolvedCaller caller, Plan plan) {
        ResolvedCaller picked = plan.limits()
                .map(text -> caller.with(parsed.get(text), plan.name().orElse(null)))
                .orElseGet(() -> onPlan(policy, caller, List.of(plan.name().orElseThrow())));
        return plan.renewsFrom()
                .map(start -> picked.with(picked.limits().renewingFrom(start), picked.plan()))
                .orElse(picked);
    }

    /** The first name that is one of the policy's plans counts. If there is none, the caller keeps {@code per-key}. */
    private static ResolvedCaller onPlan(Policy policy, ResolvedCaller caller, List<String> names) {
        for (String written : names) {
            String name = written.strip().toLowerCase(Locale.ROOT);
            Limits limits = policy.plans().byName().get(name);
            if (limits != null) {
                return caller.with(limits, name);
            }
        }
        return caller;
    }
}
