package dev.ratelimit.runtime.store.shared;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One operation on its way to the shared store, and the future of its decision. An operation that takes nothing is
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
    final CompletableFuture<Decision> lateAnswer;

    /** Of the first write that carried it. Sent again with the same stamp, a settlement counts once. */
    volatile long stamp = NO_STAMP;

    /** What ends with this operation, until a write or its failure has claimed that. */
    private InProgress ended = InProgress.NONE;

    PendingOp(BucketRef bucket, Op op, Op.@Nullable Take asked, long deadlineNanos) {
        this(bucket, op, asked, deadlineNanos, new CompletableFuture<>());
    }

    private PendingOp(
            BucketRef bucket,
            Op op,
            Op.@Nullable Take asked,
            long deadlineNanos,
            CompletableFuture<Decision> lateAnswer) {
        this.lateAnswer = lateAnswer;
        this.bucket = bucket;
        this.op = op;
        this.asked = asked;
        this.deadlineNanos = deadlineNanos;
    }

    /** Another attempt at this operation. */
    PendingOp again(long newDeadlineNanos) {
        PendingOp again = new PendingOp(bucket, op, asked, newDeadlineNanos, lateAnswer);
        again.stamp = isSettlement() ? stamp : NO_STAMP;
        return again;
    }

    synchronized void ends(InProgress held) {
        ended = held;
    }

    synchronized boolean endsCalls() {
        return !ended.isNone();
    }

    synchronized InProgress claimEnded() {
        InProgress claimed = ended;
        ended = InProgress.NONE;
        return claimed;
    }

    boolean isSettlement() {
        return op instanceof Op.GiveBack || op instanceof Op.Refund || op instanceof Op.Debit || op instanceof Op.Add;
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
