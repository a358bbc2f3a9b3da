package dev.ratelimit.runtime.admin;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.CallerName;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.limiter.Grants;
import dev.ratelimit.runtime.limiter.PlanUsages;
import dev.ratelimit.runtime.policy.OwnLimits;
import dev.ratelimit.runtime.policy.Plans;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A caller whom an operator has looked up. */
public record ManagedCaller(
        Administration admin, Operator operator, String policyName, String id, String caller, Known known)
        implements RateLimitAdmin.CallerControl {

    /**
     * What the look-up has found out.
     *
     * @param limits those that a plan or an override gives the caller
     * @param seen whether the caller is among the busiest, so that even a plan from a claim or a role is known
     * @param byKey whether the key is at hand, so that overrides and beans have been asked
     */
    record Known(
            Optional<Limits> limits,
            @Nullable String plan,
            boolean seen,
            boolean byKey,
            boolean byAddress,
            boolean exempt) {
        static final Known NOTHING = new Known(Optional.empty(), null, false, false, false, false);
    }

    static StoredChange.Target limitOf(String policy, String id) {
        return new StoredChange.Target(policy, StoredChange.Target.CALLER_LIMIT, id);
    }

    @Override
    public String limit() {
        return LimitText.of(limits());
    }

    @Override
    public List<String> limit(String limit, @Nullable Duration duration) {
        return setLimit(limit, true, duration);
    }

    @Override
    public List<String> replaceLimits(String limits, @Nullable Duration duration) {
        return setLimit(limits, false, duration);
    }

    @Override
    public Optional<RateLimitChange> ownLimit() {
        return ownLimits().stream().reduce((lower, upper) -> upper);
    }

    /** From the bottom up. */
    public List<RateLimitChange> ownLimits() {
        return operator.changes().stream()
                .filter(change ->
                        change.policy().equals(policyName) && change.callerId().equals(Optional.of(id)))
                .toList();
    }

    @Override
    public List<String> removeLimit() {
        StoredChange.Target target = limitOf(policyName, id);
        boolean isCovered = admin.changes
                .all()
                .layers(target, admin.parts.clock().nanos())
                .top()
                .filter(top -> !top.isLasting())
                .isPresent();
        return withNotes(operator.undo(change -> change.target().equals(target) && !(isCovered && change.isLasting())));
    }

    @Override
    public Usage usage() {
        checkLimitsAreKnown();
        return usageAfter(new Op.Read(), limits());
    }

    /** Under the limits that count, which for a blocked caller are those that return. */
    public PlanUsage planUsage() {
        checkLimitsAreKnown();
        Limits counted = countedLimits();
        return await(() -> PlanUsages.read(
                admin.parts.buckets(),
                admin.parts.clock(),
                bucket(counted.equals(Limits.INSTANT) ? limits() : counted),
                known.plan));
    }

    @Override
    public Optional<Duration> lockout() {
        BucketState state = state();
        return Optional.of(Duration.ofNanos(state.pausedNanos(state.atNanos()))).filter(left -> !left.isZero());
    }

    /** False if the key may be mistyped. */
    public boolean isRecorded() {
        BucketState state = state();
        return known.seen || state.emptyAtNanos() > state.atNanos();
    }

    /** Whether the caller may have other limits than those shown. A limit of their own hides the plan from the busiest callers. */
    public boolean mayHaveOtherPlan() {
        Plans plans = policy().plans();
        return known.limits.isEmpty()
                && !(known.seen && own().isEmpty())
                && (known.byKey
                        ? plans.needUser()
                        : plans.asksBean() || plans.allLimits().findAny().isPresent());
    }

    /** Why the caller's limits do not decide its calls, if they do not. */
    public List<String> notes() {
        return Stream.of(NoEffect.ofMode(policy()), NoEffect.ofExemption(policy(), known))
                .flatMap(Optional::stream)
                .toList();
    }

    @Override
    public void reset() {
        checkLimitsAreKnown();
        Limits limits = countedLimits();
        String used = usedText(limits);
        usageAfter(new Op.Reset(), limits);
        announce("bucket", used, "0 used");
    }

    /** What was used of a quota stays, since it may be billed. */
    void unlock() {
        if (policy().hasQuota() || policy().plans().asksBean()) {
            usageAfter(new Op.Unlock(), countedLimits());
            announce("lockout", "locked out", "ended");
        } else {
            reset();
        }
    }

    @Override
    public void grant(long tokens) {
        grant(tokens, null);
    }

    /** @param grantId null for a grant that is like no other */
    public void grant(long tokens, @Nullable String grantId) {
        checkLimitsAreKnown();
        try {
            Grants.check(tokens);
            if (mayHaveOtherPlan() && !known.byKey) {
                throw new IllegalStateException(
                        "The caller's plan is unknown. Look the caller up by key, and grant there");
            }
            if (mayHaveOtherPlan()) {
                Grants.checkReachesEveryPlan(policy(), countedLimits());
            }
            if (await(() -> admin.parts.grants().add(bucket(countedLimits()), tokens, grantId))) {
                announce("grant", StoredChange.NO_VALUE, tokens + " more");
            }
        } catch (IllegalArgumentException e) {
            throw RejectedInput.invalid("tokens", e.getMessage() + ".");
        } catch (IllegalStateException e) {
            throw new RateLimitAdminException(409, "tokens", e.getMessage() + ".");
        }
    }

    @Override
    public String toString() {
        return "Caller " + id;
    }

    BucketState state() {
        return await(() -> admin.parts.buckets().apply(bucket(countedLimits()), new Op.Read(), InProgress.NONE));
    }

    private void announce(String property, String before, String value) {
        admin.announce(new StoredChange(
                new StoredChange.Target(policyName, property, id),
                caller,
                value,
                before,
                "",
                operator.name(),
                admin.parts.clock().nanos(),
                StoredChange.NO_END));
    }

    private List<String> setLimit(String limit, boolean partial, @Nullable Duration duration) {
        String text = LimitText.of(RejectedInput.checking("limit", () -> LimitSyntax.parse(limit)));
        boolean wasBlocked = limits().isBlocked();
        List<String> warnings = withNotes(operator.make(
                List.of(new ChangeEditor.Edit(limitOf(policyName, id), caller, text, partial)), duration));
        if (wasBlocked && !limits().isBlocked()) {
            warnings.add("The caller was blocked. This limit applies in place of the block.");
        }
        return warnings;
    }

    private List<String> withNotes(List<String> warnings) {
        List<String> all = new ArrayList<>(warnings);
        all.addAll(notes());
        try {
            if (limits().hasBucket()) {
                lockout().map(NoEffect::ofLockout).ifPresent(all::add);
            }
        } catch (StoreUnavailableException e) {
            all.add("The store cannot tell whether the caller is locked out.");
        }
        return all;
    }

    private Usage usageAfter(Op op, Limits limits) {
        return await(() ->
                BucketUsage.after(limits, () -> admin.parts.buckets().apply(bucket(limits), op, InProgress.NONE)));
    }

    private static <T> T await(Supplier<CompletableFuture<T>> action) {
        Operator.checkThread();
        return Uni.createFrom().completionStage(action.get()).await().indefinitely();
    }

    private BucketRef bucket(Limits limits) {
        return policy().bucket(CallerName.bucketOf(id), limits, admin.parts.clock());
    }

    /** A count that is withheld can still be reset. */
    private String usedText(Limits limits) {
        try {
            return limits.equals(Limits.INSTANT)
                    ? "unknown"
                    : usageAfter(new Op.Read(), limits).used() + " used";
        } catch (StoreUnavailableException withheld) {
            return "unknown";
        }
    }

    private void checkLimitsAreKnown() {
        BucketKey key = CallerName.bucketOf(id);
        if (known.limits.isEmpty() && own().isEmpty() && admin.parts.callers().isPlanUnknown(key)) {
            throw new StoreUnavailableException();
        }
    }

    /**
     * Limits under which the bucket can be reached. A blocked caller gets the usual ones back when the block ends. A caller who
     * seems to have none may have a plan from a claim or a role, which only the caller's own requests show.
     */
    private Limits countedLimits() {
        return Stream.of(own().map(own -> own.afterBlock(usualLimits())).orElse(usualLimits()), usualLimits())
                .filter(Limits::hasBucket)
                .findFirst()
                .orElse(Limits.INSTANT);
    }

    private Limits limits() {
        return own().map(own -> own.inPlaceOf(usualLimits())).orElse(usualLimits());
    }

    private Optional<OwnLimits> own() {
        return Optional.ofNullable(policy().liveCallers().ownLimits().get(CallerName.bucketOf(id)));
    }

    private Limits usualLimits() {
        return known.limits.orElse(policy().perKeyLimits());
    }

    private Policy policy() {
        return admin.parts.policies().get(policyName);
    }
}
