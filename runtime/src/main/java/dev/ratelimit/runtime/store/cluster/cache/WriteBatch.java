package dev.ratelimit.runtime.store.cluster.cache;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import org.infinispan.functional.EntryView.ReadWriteEntryView;
import org.jspecify.annotations.Nullable;

/**
 * Writes to different buckets that travel as one command. It runs for each key at the bucket's owner, and again on each
 * backup.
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
        StoredState met = entry.find().orElse(null);
        BucketState state;
        try {
            state = met == null ? null : met.state();
        } catch (FormatException unreadable) {
            // Its sender cannot read it either, and fails this write alone.
            return new Met(entry.key(), met);
        }
        Write.Result result = requireNonNull(writes.get(entry.key())).applyTo(state);
        if (result.mustStore()) {
            entry.set(new StoredState(Codec.encode(result.state(), result.drained())));
        }
        return new Met(entry.key(), met);
    }
}
