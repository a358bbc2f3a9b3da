package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.Codec;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A bucket's state in the cache and on the wire. As bytes it takes half the heap. */
@SuppressWarnings("ArrayRecordComponent")
record Stored(byte[] bytes) {

    BucketState state() {
        return Codec.decodeState(bytes);
    }

    /** Never, for a newer release's format: this node cannot judge it, so it neither sweeps it nor lets it lose a merge. */
    long emptyAtNanos() {
        try {
            return Codec.decodeEmptyAt(bytes);
        } catch (IllegalArgumentException unreadable) {
            return Long.MAX_VALUE;
        }
    }

    /** Copies are compared after a split. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Stored that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
