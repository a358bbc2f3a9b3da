package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Op;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One step on its way to the shared store, and the future for its answer. */
final class Pending extends CompletableFuture<Answer> {

    final BucketRef bucket;
    final Op op;
    /** For a take or a read: what the call asks. */
    final @Nullable Charge charge;

    final long deadlineNanos;

    Pending(BucketRef bucket, Op op, @Nullable Charge charge, long deadlineNanos) {
        this.bucket = bucket;
        this.op = op;
        this.charge = charge;
        this.deadlineNanos = deadlineNanos;
    }

    /** Whether what this node knows about the bucket may be wrong after this step. */
    boolean outdatesMemory() {
        return op instanceof Op.GiveBack || op instanceof Op.Reset || op instanceof Op.Pause;
    }
}
