package dev.ratelimit.runtime.store.local;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.History;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One bucket of a single node. Its state changes by compare-and-set. */
final class Cell extends AtomicReference<@Nullable BucketState> {
    /** The last state of a cell that is being removed. A thread that meets it starts over, so no charge is lost with the cell. */
    static final BucketState DROPPED = new BucketState(0, 0, List.of(), new History(0, 0, List.of(), 0));

    private static final long serialVersionUID = 1;

    /** Threads that only read note their use this seldom, so that they do not fight over the field. */
    private static final long USE_GRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    final transient BucketKey key;

    // Hints for eviction, for which an older value is good enough.
    long usedNanos;
    boolean drained;

    /** Whether it waits to be saved. */
    volatile boolean changed;

    Cell(BucketKey key) {
        this.key = key;
    }

    void noteRefusal(long nowNanos) {
        if (!drained || nowNanos - usedNanos > USE_GRAIN_NANOS) {
            usedNanos = nowNanos;
            drained = true;
        }
    }

    /** Null if there is none. */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    BucketState state() {
        BucketState state = get();
        return state == DROPPED ? null : state;
    }
}
