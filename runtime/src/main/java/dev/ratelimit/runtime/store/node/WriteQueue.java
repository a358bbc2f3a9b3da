package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.store.BucketRef;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One bucket's write in flight, the operations that wait behind it, and those that are owed.
 *
 * <p>A settlement or a lockout is <em>owed</em> if the store has not confirmed it. It goes again ahead of the bucket's next operation, unless a
 * late answer has come by then. It may have landed, so it keeps its stamp, by which the bucket counts it once.
 */
final class WriteQueue {

    private static final int MAX_OPS_PER_WRITE = 1024;
    static final int MAX_WAITING = 16 * MAX_OPS_PER_WRITE;
    static final int MAX_OWED = 20_000;

    /** Those that were in one write must be so again, and go before any that has no stamp yet. A lockout judges what the others leave. */
    private static final Comparator<PendingOp> BY_STAMP = Comparator.<PendingOp>comparingLong(
                    owed -> owed.stamp == PendingOp.NO_STAMP ? Long.MAX_VALUE : owed.stamp)
            .thenComparing(owed -> owed.op.phase());

    final ArrayDeque<PendingOp> waiting = new ArrayDeque<>(1);
    private List<PendingOp> owed = List.of();

    @Nullable
    SentWrite inFlight;

    /** Only the latest lockout is kept, or a flood in an outage would take all the room. */
    void owe(PendingOp pending) {
        owed = owed.isEmpty() ? new ArrayList<>(1) : owed;
        if (!pending.isSettlement()) {
            owed.removeIf(earlier -> !earlier.isSettlement());
        }
        owed.add(pending);
    }

    /** False if too much is owed already. */
    boolean oweIfRoom(PendingOp pending) {
        boolean room = owed.size() < MAX_OWED;
        if (room) {
            owe(pending);
        }
        return room;
    }

    @Nullable
    BucketRef owedTo() {
        return owed.isEmpty() ? null : owed.get(0).bucket;
    }

    /** Everything that the store has not answered. */
    Stream<PendingOp> unanswered() {
        return Stream.of(owed, inFlight == null ? List.<PendingOp>of() : inFlight.ops(), waiting)
                .flatMap(Collection::stream)
                .filter(pending -> !pending.lateAnswer.isDone());
    }

    /** Removes what is owed, and returns a new attempt at each, in the order for sending. */
    List<PendingOp> retryOwed(long deadlineNanos) {
        if (owed.isEmpty()) {
            return List.of();
        }
        List<PendingOp> again = owed.stream()
                .filter(failed -> !failed.lateAnswer.isDone())
                .map(failed -> failed.again(deadlineNanos))
                .sorted(BY_STAMP)
                .toList();
        owed = List.of();
        return again;
    }

    /** Removes the first waiting operations that have the same limits and stamp, and sorts them for a write. */
    List<PendingOp> nextOps() {
        PendingOp first = waiting.element();
        int size = Math.min(waiting.size(), MAX_OPS_PER_WRITE);
        List<PendingOp> ops = new ArrayList<>(size);
        while (ops.size() < size
                && waiting.element().stamp == first.stamp
                && waiting.element().bucket.limits().equals(first.bucket.limits())) {
            ops.add(waiting.remove());
        }
        ops.sort(Comparator.comparing(pending -> pending.op.phase()));
        return ops;
    }
}
