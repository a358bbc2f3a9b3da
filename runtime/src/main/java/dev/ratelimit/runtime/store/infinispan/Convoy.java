package dev.ratelimit.runtime.store.infinispan;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Codec;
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
record Convoy(Map<BucketKey, Write> writes) implements Function<ReadWriteEntryView<BucketKey, Stored>, Convoy.Met> {
    /** The state that one write met. It names its key, because Infinispan may answer in any order. */
    record Met(BucketKey key, @Nullable Stored stored) {
        static Met of(byte[] bytes) {
            byte[] state = Arrays.copyOfRange(bytes, BucketKey.BYTES, bytes.length);
            return new Met(BucketKey.of(bytes), state.length == 0 ? null : new Stored(state));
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
    public Met apply(ReadWriteEntryView<BucketKey, Stored> entry) {
        Stored met = entry.find().orElse(null);
        Write.Result result = requireNonNull(writes.get(entry.key())).applyTo(met == null ? null : met.state());
        if (result.mustStore()) {
            entry.set(new Stored(Codec.encode(result.state(), result.drained())));
        }
        return new Met(entry.key(), met);
    }
}
