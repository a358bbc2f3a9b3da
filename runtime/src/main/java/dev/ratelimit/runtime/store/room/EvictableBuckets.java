package dev.ratelimit.runtime.store.room;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.function.Predicate;

/** The per-key buckets that one node holds, or a server. Writes go on during a pass, so it may miss a bucket or see an older state. */
public interface EvictableBuckets {
    /**
     * @param drained as {@link Write.Result#drained} at the last write
     * @param usedNanos when a call last came
     */
    record Held(BucketKey key, BucketState state, boolean drained, long usedNanos) {}

    /** May be an estimate. */
    long count();

    /**
     * Asks about every so-manyth bucket, and drops it if the answer is yes, unless it has changed meanwhile. A state of a newer
     * release is left out. It may block.
     */
    void dropIf(long oneIn, Predicate<Held> unwanted);
}
