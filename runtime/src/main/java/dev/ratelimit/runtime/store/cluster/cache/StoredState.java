package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A bucket's state in the cache and on the wire. As bytes it takes half the heap. */
@SuppressWarnings("ArrayRecordComponent")
public record StoredState(byte[] bytes) {

    public BucketState state() {
        return Codec.decodeState(bytes);
    }

    static StoredState of(BucketState state, boolean drained) {
        return new StoredState(Codec.encode(state, drained));
    }

    /** Null for a newer release's format. */
    public @Nullable SavedBucket readable(BucketKey key) {
        try {
            return new SavedBucket(key, state(), Codec.decodeDrained(bytes));
        } catch (FormatException ofANewerRelease) {
            return null;
        }
    }

    /** Never, for a newer release's format: this node cannot judge it, so it neither sweeps it nor lets it lose a merge. */
    long emptyAtNanos() {
        try {
            return Codec.decodeEmptyAt(bytes);
        } catch (FormatException unreadable) {
            return Long.MAX_VALUE;
        }
    }

    /** As {@link BucketState#merge}. A state that this node cannot read wins. */
    StoredState merge(StoredState other) {
        try {
            return of(state().merge(other.state()), Codec.decodeDrained(bytes) || Codec.decodeDrained(other.bytes));
        } catch (FormatException unreadable) {
            return other.emptyAtNanos() > emptyAtNanos() ? other : this;
        }
    }

    /** Copies are compared after a split. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StoredState that && Arrays.equals(bytes, that.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
