package dev.ratelimit.runtime.store.room;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Extras;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.Uncounted;
import dev.ratelimit.runtime.time.OccasionalWarning;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a store, so that a quota's count is true or withheld. A new caller for whose count there is no room meets {@code
 * on-store-failure}. With {@code local}, that caller gets a count that may be evicted, and that is never shown.
 */
public final class CheckedQuotas implements Buckets {
    private final OccasionalWarning errors = new OccasionalWarning("dev.ratelimit.store", Logger.Level.ERROR);
    private final LongAdder callsWithoutRoom = new LongAdder();
    private final Buckets store;
    private final QuotaRoom room;
    private final BooleanSupplier mayLackBuckets;

    /** @param mayLackBuckets whether saved buckets are still to come */
    public CheckedQuotas(Buckets store, QuotaRoom room, BooleanSupplier mayLackBuckets) {
        this.store = store;
        this.room = room;
        this.mayLackBuckets = mayLackBuckets;
    }

    public long callsWithoutRoom() {
        return callsWithoutRoom.sum();
    }

    @Override
    public CompletableFuture<Decision> take(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        if (!isFull(bucket)) {
            return store.take(bucket, take, nowNanos, sinceNanos);
        }
        BucketRef withoutRoom = bucket.inQuotaGroup(Extras.NO_ROOM);
        return store.apply(withoutRoom, new Op.Read(), InProgress.NONE)
                .handle((state, storeFailed) -> state == null || state.holdsQuota(nowNanos))
                .thenCompose(hasCount -> hasCount
                        ? store.take(bucket, take, nowNanos, sinceNanos)
                        : takeWithoutRoom(withoutRoom, take, nowNanos, sinceNanos));
    }

    private CompletableFuture<Decision> takeWithoutRoom(
            BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        callsWithoutRoom.increment();
        errors.warn(
                "There is no room for another quota count, so new callers meet on-store-failure. Raise quarkus.rate-limit.store.max-keys, and the heap with it",
                null);
        return switch (bucket.onFailure()) {
            case LOCAL -> store.take(bucket, take, nowNanos, sinceNanos);
            case ALLOW -> completedFuture(Uncounted.grant(take.cost(), InProgress.NONE));
            case REJECT -> failedFuture(new StoreUnavailableException());
        };
    }

    @Override
    public CompletableFuture<BucketState> apply(BucketRef bucket, Op op, InProgress ended) {
        CompletableFuture<BucketState> answer =
                store.apply(isFull(bucket) ? bucket.inQuotaGroup(Extras.NO_ROOM) : bucket, op, ended);
        return bucket.limits().hasQuota() && op instanceof Op.Read
                ? answer.thenCompose(state ->
                        isTrue(bucket, state) ? completedFuture(state) : failedFuture(new StoreUnavailableException()))
                : answer;
    }

    /** While there is no room, a caller without a count may have had one that was evicted. */
    private boolean isTrue(BucketRef bucket, BucketState state) {
        long at = state.atNanos();
        return !mayLackBuckets.getAsBoolean()
                && (state.holdsQuota(at) || !(state.quotas().areRunning(at) || isFull(bucket)));
    }

    private boolean isFull(BucketRef bucket) {
        return bucket.limits().hasQuota() && !bucket.key().isGlobal() && room.isFull(bucket.quotaGroup());
    }

    @Override
    public Decision.@Nullable Refused knownRefusal(BucketRef bucket, Op.Take take, long nowNanos) {
        return store.knownRefusal(bucket, take, nowNanos);
    }

    @Override
    public boolean remembersRefusals() {
        return store.remembersRefusals();
    }

    @Override
    public CompletableFuture<?> lookAhead(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        return store.lookAhead(bucket, take, nowNanos, sinceNanos);
    }

    @Override
    public CompletableFuture<?> settle(
            BucketRef bucket, Decision.Granted grant, long difference, InProgress ended, long sinceNanos) {
        return store.settle(bucket, grant, difference, ended, sinceNanos);
    }
}
