package dev.ratelimit.runtime.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Buckets as the limiter sees them. Nothing here blocks, and a decision that can be made on this node is complete when
 * the method returns. A future fails only with {@link StoreUnavailableException}.
 *
 * <p>{@code sinceNanos} is when the call began to wait for the store, which may have been at another bucket.
 */
public interface BucketStore extends AutoCloseable {
    /** Takes tokens, or says when they will fit. It fails only for a bucket with {@link OnStoreFailure#REJECT}. */
    CompletableFuture<Decision> take(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos);

    /** The refusal that {@link #take} would give, if this node can tell at no cost. */
    Decision.@Nullable Refused knownRefusal(BucketRef bucket, Op.Take take, long nowNanos);

    /** Whether {@link #knownRefusal} is so much cheaper than {@link #take} that it pays to try it on every call. */
    default boolean remembersRefusals() {
        return false;
    }

    /** Asks the bucket without taking, so that {@link #knownRefusal} can tell about this take. Never fails. */
    default CompletableFuture<?> lookAhead(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos) {
        return completedFuture(null);
    }

    /** Corrects what a grant took: a negative difference is given back, a positive one becomes debt. Never fails. */
    default CompletableFuture<?> settle(BucketRef bucket, Decision.Granted grant, long difference, long sinceNanos) {
        return settle(bucket, grant, difference, InProgress.NONE, sinceNanos);
    }

    /** The same, and in the same step ends something that the grant holds. */
    CompletableFuture<?> settle(
            BucketRef bucket, Decision.Granted grant, long difference, InProgress ended, long sinceNanos);

    /** Ends something that a grant holds. Never fails. */
    CompletableFuture<?> end(BucketRef bucket, InProgress ended);

    /** As {@link #end}, and in the same step tries to start a lockout. It answers with the bucket afterwards, or null if that is unknown. */
    CompletableFuture<@Nullable BucketState> lock(BucketRef bucket, Op.Lock lock, InProgress ended);

    /** Reads, pauses or resets a bucket, and answers with its state afterwards. */
    CompletableFuture<BucketState> apply(BucketRef bucket, Op op);

    /** As {@link #apply}, and also for limits that have no bucket. */
    default CompletableFuture<BucketUsage> usageAfter(BucketRef bucket, Op op) {
        Limits limits = bucket.limits();
        if (!limits.hasBucket()) {
            return completedFuture(limits.isBlocked() ? BucketUsage.BLOCKED : BucketUsage.UNLIMITED);
        }
        return apply(bucket, op)
                .thenApply(state -> BucketUsage.tightest(new Bucket(state, limits, state.atNanos()), limits));
    }

    /** To be called once. It blocks until the replica has the other nodes' changes, or for about a second. */
    default AdminChannel openAdminChannel(AdminChannel.Replica replica) {
        return AdminChannel.alone(replica);
    }

    /** To be called once. It blocks until the participant has heard what the other nodes know, or for about a second. */
    default Exchange openExchange(Exchange.Participant participant) {
        return Exchange.NONE;
    }

    /** Visits the buckets that this node has charged during an outage, as they will be once the store has been told. */
    default void forEachUnsent(Consumer<SavedBucket> action) {}

    /** Fills every bucket. */
    CompletableFuture<Void> clear();

    /** Frees the memory of buckets that are full again. It may take time. */
    void sweep();

    StoreStatus status();

    /** Reports the nanoseconds that each write to a shared store took, from now on. */
    default void timeWrites(LongConsumer listener) {}

    @Override
    default void close() {}
}
