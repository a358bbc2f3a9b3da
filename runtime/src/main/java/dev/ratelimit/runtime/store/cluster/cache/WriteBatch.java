package dev.ratelimit.runtime.store.cluster.cache;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import org.infinispan.functional.EntryView.ReadWriteEntryView;
import org.jspecify.annotations.Nullable;

/**
 * Writes to different buckets that travel as one command. It runs for each key at the bucket's primary owner. {@link StateReplication}
 * sends the backups the result.
 */
record WriteBatch(Map<BucketKey, Write> writes)
        implements Function<ReadWriteEntryView<BucketKey, StoredState>, WriteBatch.Met> {
    /** The state that one write met. It names its key, because Infinispan may answer in any order. */
    record Met(BucketKey key, @Nullable StoredState stored) {
        static Met of(byte[] bytes) {
            byte[] state = Arrays.copyOfRange(bytes, BucketKey.BYTES, bytes.length);
            return new Met(BucketKey.of(bytes), state.length == 0 ? null : new StoredState(state));
        }

        byte[] toBytes() {
            byte[] state = stored == null ? new byte[0] : stored.bytes();
            return ByteBuffer.allocate(BucketKey.BYTES + state.length)
                    .put(key.toBytes())
                    .put(state)
                    .array();
        }
    }

    @Override
    public Met apply(ReadWriteEntryView<BucketKey, StoredState> entry) {
        Met met = new Met(entry.key(), entry.find().orElse(null));
        StoredState next = stateAfter(met, writeTo(met.key));
        if (next != null && !next.equals(met.stored)) {
            entry.set(next);
        }
        return met;
    }

    Write writeTo(BucketKey key) {
        return requireNonNull(writes.get(key));
    }

    /** Null if there is still no bucket. */
    static @Nullable StoredState stateAfter(Met met, Write write) {
        BucketState state;
        try {
            state = met.stored == null ? null : met.stored.state();
        } catch (FormatException unreadable) {
            // Its sender cannot read it either, and fails this write alone.
            return met.stored;
        }
        Write.Result result = write.applyTo(state);
        return result.mustStore() ? StoredState.of(result.state(), result.drained()) : met.stored;
    }
}
