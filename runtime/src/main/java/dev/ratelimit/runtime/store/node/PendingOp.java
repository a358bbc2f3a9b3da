package dev.ratelimit.runtime.store.node;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One operation on its way to the store, and the future of its decision. An operation that takes nothing is
 * answered as a grant of nothing.
 *
 * <p>The thread that has the answer races with the one that keeps deadlines. The first completes this future, and an answer
 * that has lost goes to {@link #lateAnswer}.
 */
final class PendingOp extends CompletableFuture<Decision> {
    static final long NO_STAMP = 0;

    final BucketRef bucket;
    final Op op;

    /** For a take, or a read that looks ahead: what the call asks. */
    final Op.@Nullable Take asked;

    final long deadlineNanos;

    /** Completes if the store answers after this was given up. */
    CompletableFuture<Decision> lateAnswer = new CompletableFuture<>();

    /** Of the first write that carried it. Sent again with the same stamp, a settlement counts once. */
    volatile long stamp = NO_STAMP;

    /** What ends with this operation, until a write or its failure has claimed that. The bucket's monitor guards it. */
    InProgress ended = InProgress.NONE;

    PendingOp(BucketRef bucket, Op op, long deadlineNanos) {
        this(bucket, op, null, deadlineNanos);
    }

    PendingOp(BucketRef bucket, Op op, Op.@Nullable Take asked, long deadlineNanos) {
        this.bucket = bucket;
        this.op = op;
        this.asked = asked;
        this.deadlineNanos = deadlineNanos;
    }

    /** Another attempt at this operation. */
    PendingOp again(long newDeadlineNanos) {
        PendingOp again = new PendingOp(bucket, op, newDeadlineNanos);
        again.lateAnswer = lateAnswer;
        again.stamp = isSettlement() ? stamp : NO_STAMP;
        return again;
    }

    InProgress claimEnded() {
        InProgress claimed = ended;
        ended = InProgress.NONE;
        return claimed;
    }

    boolean isSettlement() {
        return op.phase() == Op.Phase.SETTLEMENT;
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
