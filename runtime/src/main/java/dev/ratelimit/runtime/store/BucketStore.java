package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Op;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Buckets as the limiter sees them. Nothing here blocks, and a decision that can be made on this node is complete when
 * the method returns. A future fails only with {@link StoreUnavailableException}.
 */
public interface BucketStore {

    /**
     * Takes tokens, or says when they will fit.
     *
     * @param sinceNanos when the call began to wait for the store, which may have been at another bucket
     */
    CompletableFuture<Answer> take(BucketRef bucket, Charge charge, long nowNanos, long sinceNanos);

    /** The refusal that {@link #take} would give, if this node can tell at no cost. */
    @Nullable
    Answer knownRefusal(BucketRef bucket, Charge charge, long nowNanos);

    /** Whether {@link #knownRefusal} is so much cheaper than {@link #take} that it pays to try it on every call. */
    boolean remembersRefusals();

    /** Asks the bucket without taking, so that {@link #knownRefusal} can tell about this charge. Never fails. */
    CompletableFuture<?> lookAhead(BucketRef bucket, Charge charge, long nowNanos, long sinceNanos);

    /** Corrects what a grant took: a negative difference is given back, a positive one becomes debt. Never fails. */
    CompletableFuture<?> correct(BucketRef bucket, Answer granted, long difference, long sinceNanos);

    /** Reads, pauses or resets a bucket, and answers with its state afterwards. */
    CompletableFuture<BucketState> apply(BucketRef bucket, Op op);

    /** Fills every bucket. */
    CompletableFuture<Void> clear();

    /** Frees the memory of buckets that are full again. It may take time. */
    void sweep();
}
