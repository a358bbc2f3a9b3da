package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A caller whom an operator has looked up.
 *
 * @param plan the limits that a plan or an override gives the caller, as far as is known
 */
record ManagedCaller(
        Administration admin, Operator operator, String policyName, String id, String caller, Optional<Limits> plan)
        implements RateLimitAdmin.CallerControl {
    static StoredChange.Target limitOf(String policy, String id) {
        return new StoredChange.Target(policy, StoredChange.Target.CALLER_LIMIT, id);
    }

    @Override
    public String limit() {
        return LimitText.of(limits());
    }

    @Override
    public List<String> limit(String limit, @Nullable Duration duration) {
        return setLimit(LimitText.of(RejectedInput.checking("limit", () -> LimitSyntax.parse(limit))), duration);
    }

    @Override
    public Optional<RateLimitChange> ownLimit() {
        return operator.changes().stream()
                .filter(change ->
                        change.policy().equals(policyName) && change.callerId().equals(Optional.of(id)))
                .findFirst();
    }

    @Override
    public List<String> removeLimit() {
        return setLimit("", null);
    }

    @Override
    public Usage usage() {
        checkLimitsAreKnown();
        return usageAfter(new Op.Read(), limits());
    }

    @Override
    public Optional<Duration> lockout() {
        Limits limits = countedLimits();
        BucketState state = await(() -> admin.parts.buckets().apply(bucket(limits), new Op.Read(), InProgress.NONE));
        return Optional.of(Duration.ofNanos(state.pausedNanos(state.atNanos()))).filter(left -> !left.isZero());
    }

    @Override
    public void reset() {
        checkLimitsAreKnown();
        Limits limits = countedLimits();
        String used = usedText(limits);
        usageAfter(new Op.Reset(), limits);
        admin.announce(new StoredChange(
                new StoredChange.Target(policyName, "bucket", id),
                caller,
                "0 used",
                used,
                "",
                operator.name(),
                admin.parts.clock().nanos(),
                StoredChange.NO_END));
    }

    @Override
    public String toString() {
        return "Caller " + id;
    }

    private List<String> setLimit(String limit, @Nullable Duration duration) {
        return operator.apply(List.of(new Administration.Edit(limitOf(policyName, id), caller, limit)), duration);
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
        if (plan.isEmpty()
                && !policy().liveCallers().ownLimits().containsKey(key)
                && admin.parts.callers().isPlanUnknown(key)) {
            throw new StoreUnavailableException();
        }
    }

    /**
     * Limits under which the bucket can be reached. A blocked caller gets the usual ones back when the block ends. A caller who
     * seems to have none may have a plan from a claim or a role, which only the caller's own requests show.
     */
    private Limits countedLimits() {
        return Stream.of(limits(), usualLimits())
                .filter(Limits::hasBucket)
                .findFirst()
                .orElse(Limits.INSTANT);
    }

    private Limits limits() {
        return policy().liveCallers().ownLimits().getOrDefault(CallerName.bucketOf(id), usualLimits());
    }

    private Limits usualLimits() {
        return plan.orElse(policy().perKeyLimits());
    }

    private Policy policy() {
        return admin.parts.policies().get(policyName);
    }
}
