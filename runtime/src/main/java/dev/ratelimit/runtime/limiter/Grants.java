package dev.ratelimit.runtime.limiter;

import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.QuotaMarks;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Adds tokens to quotas, and counts those that this node has added. Any thread may use it. */
public final class Grants {
    private final Map<String, LongAdder> byPolicy = new ConcurrentHashMap<>();
    private final Buckets store;

    public Grants(Buckets store) {
        this.store = store;
    }

    public static void check(long tokens) {
        if (tokens < 1 || tokens > Limit.MAX_TOKENS) {
            throw new IllegalArgumentException("A grant must be from 1 to " + Limit.MAX_TOKENS + " tokens: " + tokens);
        }
    }

    /**
     * For a caller whose plan may come from a claim or a role that is not at hand.
     *
     * @throws IllegalStateException if a grant under these limits would miss the quota of some plan
     */
    public static void checkReachesEveryPlan(Policy policy, Limits limits) {
        if (!policy.plans().byName().values().stream().allMatch(limits::hasQuotaUnitsOf)) {
            throw new IllegalStateException(
                    "The caller's plan under policy '" + policy.name()
                            + "' is unknown, and the plans count in other periods than per-key. Name the plan, or grant while the caller is active");
        }
    }

    /**
     * Completes with false if the id was known.
     *
     * @param id null for a grant that is like no other
     */
    public CompletableFuture<Boolean> add(BucketRef bucket, long tokens, @Nullable String id) {
        if (!bucket.limits().hasQuota()) {
            return failedFuture(new IllegalStateException("This bucket of policy '" + bucket.policy()
                    + "' has no calendar quota to add to. If only the caller's plan has one, name that plan"));
        }
        long madeBy = ThreadLocalRandom.current().nextLong();
        long number = id == null
                ? madeBy
                : UUID.nameUUIDFromBytes(id.getBytes(StandardCharsets.UTF_8)).getMostSignificantBits();
        return store.apply(bucket, new Op.Grant(new QuotaMarks.Mark(number, tokens, madeBy)), InProgress.NONE)
                .thenApply(state -> {
                    QuotaMarks.Mark stored = state.quotas().grant(bucket.limits(), number);
                    if (stored == null && !state.holdsQuota(state.atNanos())) {
                        throw new StoreUnavailableException();
                    }
                    if (stored == null) {
                        throw new IllegalStateException(
                                "This quota of policy '" + bucket.policy() + "' has had " + QuotaMarks.MAX_GRANTS
                                        + " grants in its period, which is the most. Use a larger plan");
                    }
                    boolean isNew = stored.madeBy() == madeBy;
                    of(bucket.policy()).add(isNew ? tokens : 0);
                    return isNew;
                });
    }

    public long tokens(String policy) {
        return of(policy).sum();
    }

    private LongAdder of(String policy) {
        return byPolicy.computeIfAbsent(policy, name -> new LongAdder());
    }
}
