package dev.ratelimit.runtime.caller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.Exempt;
import dev.ratelimit.runtime.policy.KeySource;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Works out who is calling under a policy. It asks for no more than the policy needs, and stays inline if it can. */
public final class CallerResolver {
    /** The caller under a policy that has only a global bucket. */
    private static final ResolvedCaller ANYONE = new ResolvedCaller(
            BucketKey.perKey(0, 0),
            List.of(),
            null,
            null,
            Limits.UNLIMITED,
            null,
            ResolvedCaller.Unknown.NOTHING,
            false);

    /** @param values by the bean's identifier */
    private record BeanKeys(Map<String, String> values, boolean anyFailed) {
        static final BeanKeys FAILED = new BeanKeys(Map.of(), true);

        static BeanKeys of(String bean, @Nullable String value) {
            return new BeanKeys(value == null ? Map.of() : Map.of(bean, value), false);
        }

        BeanKeys and(BeanKeys other) {
            Map<String, String> both = new HashMap<>(values);
            both.putAll(other.values);
            return new BeanKeys(both, anyFailed || other.anyFailed);
        }
    }

    private final Resolvers resolvers;
    private final RenewalClaims renewals = new RenewalClaims();
    private final Keys keys;
    private final PlanPicker plans;

    public CallerResolver(Resolvers resolvers, int ipv6Prefix) {
        this.resolvers = resolvers;
        this.keys = new Keys(ipv6Prefix);
        this.plans = new PlanPicker(resolvers, ipv6Prefix);
    }

    /** Whether this call must be authenticated first. A bean may ask for the user, so it counts. */
    public static boolean needsUser(Policy policy, CallerHints hints) {
        for (int i = 0;
                needsKey(policy) && !hints.namesCaller() && i < hints.sources().size();
                i++) {
            switch (hints.sources().get(i).kind()) {
                case USER_OR_IP, USER, CLAIM, BEAN -> {
                    return true;
                }
                default -> {}
            }
        }
        return !policy.plans().from().isEmpty()
                || !policy.exempt().roles().isEmpty()
                || policy.billing().renewsFrom() != null;
    }

    /** Whether the application's beans may be asked, which then expect the request scope. */
    public static boolean asksBeans(Policy policy) {
        return policy.key().stream().anyMatch(source -> source.kind() == KeySource.Kind.BEAN)
                || policy.plans().asksBean();
    }

    /** Whether this node has asked a bean for the plan of that bucket's caller, and has never had an answer. */
    public boolean isPlanUnknown(BucketKey bucket) {
        return plans.isPlanUnknown(bucket);
    }

    public CompletableFuture<ResolvedCaller> resolve(Policy policy, CallerHints hints, Origin origin) {
        if (!needsUser(policy, hints)) {
            return resolve(policy, hints, origin, User.ANONYMOUS);
        }
        CompletableFuture<User> user = policy.isShadow() ? origin.userWithoutAuthenticating() : origin.user();
        return user.isDone() && !user.isCompletedExceptionally()
                ? resolve(policy, hints, origin, user.join())
                : user.thenCompose(known -> resolve(policy, hints, origin, known));
    }

    /** The caller whom the hints name, with the policy's {@code per-key} limits. It asks no bean. */
    public ResolvedCaller withoutPlan(Policy policy, CallerHints hints) {
        return keys.caller(policy, hints, Origin.NOWHERE, User.ANONYMOUS, Map.of());
    }

    private CompletableFuture<ResolvedCaller> resolve(Policy policy, CallerHints hints, Origin origin, User user) {
        CompletableFuture<ResolvedCaller> caller =
                needsKey(policy) ? keyAndLimits(policy, hints, origin, user) : completedFuture(ANYONE);
        if (policy.billing().renewsFrom() != null) {
            // A date is stored with the count, so a user's claim must not reach another caller whom the call names.
            caller = caller.thenApply(known -> !hints.namesCaller()
                            || known.bucket()
                                    .equals(keys.caller(policy, hints.unnamed(), origin, user, Map.of())
                                            .bucket())
                    ? renewals.applyTo(known, policy, user)
                    : known);
        }
        return isExempt(policy.exempt(), hints, origin, user) ? caller.thenApply(ResolvedCaller::exempt) : caller;
    }

    private CompletableFuture<ResolvedCaller> keyAndLimits(Policy policy, CallerHints hints, Origin origin, User user) {
        CompletableFuture<BeanKeys> fromBeans = hints.namesCaller() ? null : askBeans(policy, hints, origin, user);
        if (fromBeans == null) {
            return plans.pick(policy, keys.caller(policy, hints, origin, user, Map.of()), hints, origin, user);
        }
        return fromBeans.thenCompose(answers -> {
            ResolvedCaller named = keys.caller(policy, hints, origin, user, answers.values());
            ResolvedCaller caller = answers.anyFailed()
                    ? named.withUnknown(
                            policy.hasQuota() || plans.hasGivenQuota(policy)
                                    ? ResolvedCaller.Unknown.KEY_OF_A_QUOTA
                                    : ResolvedCaller.Unknown.KEY)
                    : named;
            return caller.isTooUncertain() ? completedFuture(caller) : plans.pick(policy, caller, hints, origin, user);
        });
    }

    private static boolean needsKey(Policy policy) {
        return policy.limitsCallers()
                || policy.ranksCallers()
                || policy.liveCallers().needKeys();
    }

    private static boolean isExempt(Exempt exempt, CallerHints hints, Origin origin, User user) {
        if (!exempt.ranges().isEmpty()) {
            Address address = hints.address() != null ? hints.address() : origin.address();
            if (address != null
                    && exempt.ranges().stream()
                            .anyMatch(range -> range.contains(address) || range.contains(address.untranslated()))) {
                return true;
            }
        }
        return !exempt.roles().isEmpty() && exempt.roles().stream().anyMatch(user.roles());
    }

    /** Null if the key names no bean. */
    private @Nullable CompletableFuture<BeanKeys> askBeans(Policy policy, CallerHints hints, Origin origin, User user) {
        CompletableFuture<BeanKeys> all = null;
        for (int i = 0; i < hints.sources().size(); i++) {
            KeySource source = hints.sources().get(i);
            if (source.kind() == KeySource.Kind.BEAN) {
                CompletableFuture<BeanKeys> one = resolvers
                        .key(source.name(), new CallerView(policy.name(), origin, user, null))
                        .handle((value, failure) ->
                                failure == null ? BeanKeys.of(source.name(), value) : BeanKeys.FAILED);
                all = all == null ? one : all.thenCombine(one, BeanKeys::and);
            }
        }
        return all;
    }
}
