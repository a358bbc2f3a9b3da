package dev.ratelimit.runtime.caller;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.runtime.bucket.Allowance;
import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.config.Exempt;
import dev.ratelimit.runtime.config.KeySource;
import dev.ratelimit.runtime.config.PlanSource;
import dev.ratelimit.runtime.config.PolicySpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Works out who is calling under one policy. It asks for no more than the policy needs, and stays inline if it can. */
public final class Identifier {

    private final PolicySpec policy;
    private final Resolvers resolvers;
    private final Keys keys;
    private final PlanPicker plans;
    private final boolean keyed;
    private final boolean rulesNeedUser;
    private final Identified anyone;

    public Identifier(PolicySpec policy, Resolvers resolvers, int ipv6Prefix) {
        this.policy = policy;
        this.resolvers = resolvers;
        this.keys = new Keys(policy, ipv6Prefix);
        this.plans = new PlanPicker(policy, keys, resolvers, ipv6Prefix);
        this.keyed = policy.perKey() != null
                || policy.reservePercent() > 0
                || !policy.plans().overrides().isEmpty();
        this.rulesNeedUser =
                !policy.plans().from().isEmpty() || !policy.exempt().roles().isEmpty();
        this.anyone = new Identified(
                new CallerKey(KeyDigest.start(policy.name()).perKey(), null, null),
                Allowance.Fixed.UNLIMITED,
                Identified.Standing.LIMITED);
    }

    /** Whether a call with this key must be authenticated first. A bean may ask for the user, so it counts. */
    public boolean needsUser(List<KeySource> sources) {
        for (int i = 0; keyed && i < sources.size(); i++) {
            switch (sources.get(i).kind()) {
                case USER_OR_IP, USER, CLAIM, BEAN -> {
                    return true;
                }
                default -> {}
            }
        }
        return rulesNeedUser;
    }

    /** Whether the application's beans may be asked, which then expect the request scope. */
    public boolean asksBeans() {
        return policy.key().stream().anyMatch(source -> source.kind() == KeySource.Kind.BEAN)
                || policy.plans().from().stream().anyMatch(source -> source.kind() == PlanSource.Kind.BEAN);
    }

    public CompletableFuture<Identified> identify(Given given, Origin origin) {
        if (!(given.namesCaller() ? rulesNeedUser : needsUser(given.sources()))) {
            return identify(given, origin, User.ANONYMOUS);
        }
        CompletableFuture<User> user = origin.user();
        return user.isDone()
                ? identify(given, origin, user.join())
                : user.thenCompose(known -> identify(given, origin, known));
    }

    /** Whether {@code exempt} lets this caller skip the policy. */
    private boolean isExempt(Given given, Origin origin, User user) {
        Exempt exempt = policy.exempt();
        if (!exempt.ranges().isEmpty()) {
            Address address = given.address() != null ? given.address() : origin.address();
            if (address != null && exempt.ranges().stream().anyMatch(range -> range.contains(address))) {
                return true;
            }
        }
        return !exempt.roles().isEmpty() && exempt.roles().stream().anyMatch(user.roles());
    }

    private CompletableFuture<Identified> identify(Given given, Origin origin, User user) {
        if (!keyed) {
            return completedFuture(isExempt(given, origin, user) ? exempt(anyone) : anyone);
        }
        CompletableFuture<Map<String, String>> fromBeans = given.namesCaller() ? null : askBeans(given, origin, user);
        return fromBeans == null
                ? withLimits(keys.key(given, origin, user, Map.of()), given, origin, user)
                : fromBeans.thenCompose(
                        values -> withLimits(keys.key(given, origin, user, values), given, origin, user));
    }

    private CompletableFuture<Identified> withLimits(CallerKey key, Given given, Origin origin, User user) {
        Allowance settled = plans.settled(key, given);
        CompletableFuture<Identified> limited = settled != null
                ? completedFuture(new Identified(key, settled, Identified.Standing.LIMITED))
                : plans.pick(key, origin, user);
        return isExempt(given, origin, user) ? limited.thenApply(Identifier::exempt) : limited;
    }

    private static Identified exempt(Identified caller) {
        return new Identified(caller.key(), caller.limits(), Identified.Standing.EXEMPT);
    }

    /** Null if the key names no bean. */
    private @Nullable CompletableFuture<Map<String, String>> askBeans(Given given, Origin origin, User user) {
        CompletableFuture<Map<String, String>> all = null;
        for (int i = 0; i < given.sources().size(); i++) {
            KeySource source = given.sources().get(i);
            if (source.kind() == KeySource.Kind.BEAN) {
                all = all == null ? completedFuture(new HashMap<>()) : all;
                all = all.thenCombine(
                        resolvers
                                .key(source.name(), new CallerView(policy.name(), origin, user, null))
                                .exceptionally(failure -> ""),
                        (values, value) -> {
                            values.put(source.name(), Objects.requireNonNullElse(value, ""));
                            return values;
                        });
            }
        }
        return all;
    }
}
