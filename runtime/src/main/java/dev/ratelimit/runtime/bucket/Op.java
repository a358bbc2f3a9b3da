package dev.ratelimit.runtime.bucket;

/** One step of a {@link Write}. Each stands for the method of {@link Bucket} with its name. */
public sealed interface Op {

    /** The step that changes what a grant took by {@code difference}. */
    static Op correcting(Decision.Granted receipt, long difference) {
        return difference < 0 ? new GiveBack(receipt, -difference) : new Debit(difference);
    }

    record Take(Charge charge) implements Op {}

    /** Changes nothing: it is there for the state that comes back. */
    record Read() implements Op {}

    record GiveBack(Decision.Granted receipt, long tokens) implements Op {}

    record Debit(long tokens) implements Op {}

    record Lease(long tokens, long nanos) implements Op {}

    record Raise(BucketState floor) implements Op {}

    record Pause(long untilNanos) implements Op {}

    record Reset() implements Op {}
}
