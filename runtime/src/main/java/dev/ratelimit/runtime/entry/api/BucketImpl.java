package dev.ratelimit.runtime.entry.api;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.entry.ContextExecutor;
import dev.ratelimit.runtime.limiter.Grants;
import dev.ratelimit.runtime.limiter.PlanUsages;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketRef;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Peeks at, resets and pauses a policy's global bucket from code. */
class BucketImpl implements RateLimiter.Bucket {
    /**
     * @param plan the one that gave the bucket its limits, if any
     * @param mayHaveOtherPlan from a claim or a role of another user than this request's
     */
    record FoundBucket(BucketRef bucket, @Nullable String plan, boolean mayHaveOtherPlan) {}

    final RateLimiterImpl limiter;
    private final String policyName;

    BucketImpl(RateLimiterImpl limiter, String policyName) {
        this.limiter = limiter;
        this.policyName = policyName;
    }

    /** The bucket to act on. */
    CompletableFuture<FoundBucket> find(Policy policy, Origin origin) {
        return completedFuture(new FoundBucket(
                policy.bucket(policy.globalKey(), policy.globalLimits(), limiter.engine.clock()), null, false));
    }

    /** A caller whom an operator has blocked still has a quota to bill and to add to. */
    private CompletableFuture<FoundBucket> findUnblocked(Policy policy, Origin origin) {
        return find(policy.with(policy.liveCallers().withoutBlocks()), origin);
    }

    @Override
    public Uni<Usage> peek() {
        return onSubscription(origin -> apply(origin, new Op.Read()));
    }

    @Override
    public Usage peekAndAwait() {
        return await(origin -> apply(origin, new Op.Read()));
    }

    @Override
    public Uni<PlanUsage> peekAll() {
        return onSubscription(this::planUsage);
    }

    @Override
    public PlanUsage peekAllAndAwait() {
        return await(this::planUsage);
    }

    @Override
    public Uni<Void> reset() {
        return onSubscription(origin -> apply(origin, new Op.Reset())).replaceWithVoid();
    }

    @Override
    public void resetAndAwait() {
        await(origin -> apply(origin, new Op.Reset()));
    }

    @Override
    public Uni<Void> pause(Duration duration) {
        return onSubscription(pausing(nanos(duration))).replaceWithVoid();
    }

    @Override
    public void pauseAndAwait(Duration duration) {
        await(pausing(nanos(duration)));
    }

    @Override
    public Uni<Void> grant(long tokens) {
        return onSubscription(granting(tokens, null)).replaceWithVoid();
    }

    @Override
    public Uni<Void> grant(long tokens, String id) {
        return onSubscription(granting(tokens, requireNonNull(id))).replaceWithVoid();
    }

    @Override
    public void grantAndAwait(long tokens) {
        await(granting(tokens, null));
    }

    @Override
    public void grantAndAwait(long tokens, String id) {
        await(granting(tokens, requireNonNull(id)));
    }

    private Function<Origin, CompletableFuture<Boolean>> granting(long tokens, @Nullable String id) {
        Grants.check(tokens);
        return origin -> {
            Policy policy = limiter.engine.policies().get(policyName);
            return limiter.engine.settings().enabled()
                    ? findUnblocked(policy, origin).thenCompose(target -> {
                        if (target.mayHaveOtherPlan()) {
                            Grants.checkReachesEveryPlan(policy, target.bucket().limits());
                        }
                        return limiter.engine.grants().add(target.bucket(), tokens, id);
                    })
                    : completedFuture(false);
        };
    }

    static long nanos(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("A duration cannot be negative: " + duration);
        }
        return Math.min(Limit.FOREVER, TimeUnit.NANOSECONDS.convert(duration));
    }

    private Function<Origin, CompletableFuture<Usage>> pausing(long nanos) {
        return origin -> apply(origin, new Op.Pause(limiter.engine.clock().nanos() + nanos));
    }

    private <T> Uni<T> onSubscription(Function<Origin, CompletableFuture<T>> action) {
        Origin origin = limiter.scopes.get().origin();
        return Uni.createFrom().completionStage(() -> {
            CompletableFuture<T> result = action.apply(origin);
            return result.isDone() ? result : result.whenCompleteAsync((done, failure) -> {}, new ContextExecutor());
        });
    }

    /** The answer wakes this thread directly, since there may be no other worker free to carry it. */
    private <T> T await(Function<Origin, CompletableFuture<T>> action) {
        Uni<T> result = Uni.createFrom()
                .completionStage(() -> action.apply(limiter.scopes.get().origin()));
        return result.await().indefinitely();
    }

    private CompletableFuture<PlanUsage> planUsage(Origin origin) {
        Policy policy = limiter.engine.policies().get(policyName);
        return policy.isActive()
                ? findUnblocked(policy, origin)
                        .thenCompose(target -> PlanUsages.read(
                                        limiter.engine.storage().buckets(),
                                        limiter.engine.clock(),
                                        target.bucket(),
                                        target.plan())
                                .thenApply(usage -> policy.liveCallers()
                                                .blocks(target.bucket().key())
                                        ? PlanUsages.blocked(usage)
                                        : usage))
                : completedFuture(new PlanUsage(null, List.of()));
    }

    private CompletableFuture<Usage> apply(Origin origin, Op op) {
        Policy policy = limiter.engine.policies().get(policyName);
        return policy.isActive()
                ? find(policy, origin).thenCompose(target -> apply(target.bucket(), op))
                : completedFuture(BucketUsage.UNLIMITED);
    }

    private CompletableFuture<Usage> apply(BucketRef bucket, Op op) {
        if (op instanceof Op.Pause && bucket.limits().equals(Limits.UNLIMITED)) {
            throw new IllegalStateException(
                    "This bucket of policy '" + policyName + "' cannot be paused, because it has no limit");
        }
        // A caller who has no limit here may have a bucket under a plan that only the caller's own requests show.
        BucketRef target = op instanceof Op.Reset
                        && !bucket.limits().hasBucket()
                        && !bucket.key().isGlobal()
                ? new BucketRef(bucket.key(), Limits.INSTANT, bucket.onFailure())
                : bucket;
        return BucketUsage.after(
                        target.limits(),
                        () -> limiter.engine.storage().buckets().apply(target, op, InProgress.NONE))
                .thenApply(Usage.class::cast);
    }
}
