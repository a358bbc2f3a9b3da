package dev.ratelimit.runtime.store.shared;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.StoreUnavailableException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One operation on its way to the shared store, and the future of its decision. An operation that takes nothing is
 * answered as a grant of nothing.
 */
final class PendingOp extends CompletableFuture<Decision> {
    static final long NO_STAMP = 0;

    final BucketRef bucket;
    final Op op;

    /** For a take, or a read that looks ahead: what the call asks. */
    final Op.@Nullable Take asked;

    final long deadlineNanos;

    /** Completes if the store answers after this was given up. */
    final CompletableFuture<Decision> lateAnswer = new CompletableFuture<>();

    /** Of the first write that carried it. Sent again with the same stamp, a settlement counts once. */
    volatile long stamp = NO_STAMP;

    PendingOp(BucketRef bucket, Op op, Op.@Nullable Take asked, long deadlineNanos) {
        this.bucket = bucket;
        this.op = op;
        this.asked = asked;
        this.deadlineNanos = deadlineNanos;
    }

    void answer(Decision decision) {
        if (!complete(decision)) {
            lateAnswer.complete(decision);
        }
    }

    void giveUp() {
        completeExceptionally(new StoreUnavailableException());
    }
}
