package dev.ratelimit.runtime.store;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Buckets as the limiter sees them. Nothing here blocks, and a decision that can be made on this node is complete when
 * the method returns. A future fails only with {@link StoreUnavailableException}.
 *
 * <p>{@code sinceNanos} is when the call began to wait for the store, which may have been at another bucket.
 */
public interface Buckets {

    /** Takes tokens, or says when they will fit. It fails only for a bucket with {@link OnStoreFailure#REJECT}. */
    CompletableFuture<Decision> take(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos);

    /** The refusal that {@link #take} would give, if this node can tell at no cost. */
    Decision.@Nullable Refused knownRefusal(BucketRef bucket, Op.Take take, long nowNanos);

    /** Whether {@link #knownRefusal} is so much cheaper than {@link #take} that it pays to try it on every call. */
    boolean remembersRefusals();

    /** Asks the bucket without taking, so that {@link #knownRefusal} can tell about this take. Never fails. */
    CompletableFuture<?> lookAhead(BucketRef bucket, Op.Take take, long nowNanos, long sinceNanos);

    /**
     * Corrects what a grant took: a negative difference is given back, a positive one becomes debt. Never fails.
     *
     * @param ended what the call stops holding in the same step
     */
    CompletableFuture<?> settle(
            BucketRef bucket, Decision.Granted grant, long difference, InProgress ended, long sinceNanos);

    /**
     * Reads, pauses, locks or resets a bucket, and answers with its state afterwards.
     *
     * @param ended what a call stops holding in the same step. It ends even if the future fails
     */
    CompletableFuture<BucketState> apply(BucketRef bucket, Op op, InProgress ended);
}
