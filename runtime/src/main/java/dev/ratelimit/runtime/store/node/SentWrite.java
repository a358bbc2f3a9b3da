package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketRef;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A write that has been sent, and the operations that wait for its answer. */
record SentWrite(NodeBucket here, Write write, List<PendingOp> ops) {

    /** What the grants in an answer hold. */
    static InProgress begun(Write.Result result) {
        return result.decisions().stream()
                .map(decision -> decision instanceof Decision.Granted granted ? granted.held() : InProgress.NONE)
                .reduce(InProgress.NONE, InProgress::plus);
    }

    /** False once it has been answered or given up. */
    @SuppressWarnings("ReferenceEquality")
    boolean isInFlight() {
        return here.inFlight() == this;
    }
    /**
     * @param holdNanos added to the wait of each refusal
     * @param unwanted hears what each grant holds whose operation has been given up
     */
    void answer(Write.Result result, long holdNanos, BiConsumer<BucketRef, InProgress> unwanted) {
        Iterator<Decision> decisions = result.decisions().iterator();
        for (PendingOp pending : ops) {
            Decision decision = pending.op instanceof Op.Take
                    ? decisions.next()
                    : new Decision.Granted(
                            write.limits(),
                            new Bucket(result.state(), write.limits(), write.nowNanos()).state(),
                            0,
                            0,
                            null);
            pending.answer(
                    decision instanceof Decision.Refused refused
                            ? new Decision.Refused(
                                    refused.limits(), refused.state(), refused.retryAfterNanos() + holdNanos)
                            : decision);
            if (pending.isCompletedExceptionally()
                    && decision instanceof Decision.Granted granted
                    && !granted.held().isNone()) {
                unwanted.accept(pending.bucket, granted.held());
            }
        }
    }

    /** A take that this write refused, or that it was asked about and would have refused. */
    Op.@Nullable Take refused(Write.Result result) {
        Iterator<Decision> decisions = result.decisions().iterator();
        for (PendingOp pending : ops) {
            boolean refused = pending.op instanceof Op.Take
                    ? decisions.next() instanceof Decision.Refused
                    : pending.asked != null
                            && new Bucket(result.state(), write.limits(), write.nowNanos())
                                            .nanosUntilFits(pending.asked)
                                    > 0;
            if (refused) {
                return pending.asked;
            }
        }
        return null;
    }
}
