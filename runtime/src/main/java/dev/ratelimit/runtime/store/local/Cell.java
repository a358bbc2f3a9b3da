package dev.ratelimit.runtime.store.local;

import dev.ratelimit.runtime.bucket.PackedState;
import dev.ratelimit.runtime.store.BucketKey;

/** One bucket of a single node, guarded by this object's monitor. */
final class Cell extends PackedState {
    final BucketKey key;

    /** A thread that finds it set starts over, so no charge is lost with the cell. */
    boolean dropped;

    // For eviction.
    long usedNanos;
    boolean drained;

    /** Whether it waits to be saved. */
    boolean changed;

    Cell(BucketKey key) {
        this.key = key;
    }

    void noteRefusal(long nowNanos) {
        usedNanos = nowNanos;
        drained = true;
    }
}
