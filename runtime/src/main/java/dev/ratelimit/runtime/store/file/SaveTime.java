package dev.ratelimit.runtime.store.file;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.time.SteadyClock;

/**
 * When something was saved.
 *
 * @param nanos by the buckets' time of that run
 * @param wallNanos by the node's wall clock, since 1970
 */
record SaveTime(long nanos, long wallNanos) {
    static SaveTime now(SteadyClock clock) {
        long nanos = clock.nanos();
        return new SaveTime(nanos, nanos + clock.ownWallOffsetNanos());
    }

    long wallOffsetNanos() {
        return wallNanos - nanos;
    }

    /** What to add to the saved times to get those of a later run. A wall clock that went back counts as no time. */
    long shiftTo(SaveTime now) {
        return now.nanos - Math.max(0, now.wallNanos - wallNanos) - nanos;
    }

    SavedBucket restore(BucketKey key, byte[] state, SaveTime now) {
        return new SavedBucket(
                key, Codec.decodeState(state).restored(shiftTo(now), wallNanos), Codec.decodeDrained(state));
    }
}
