package dev.ratelimit.runtime.store.infinispan;

import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.Codec;
import java.util.function.Function;
import org.infinispan.functional.EntryView.ReadWriteEntryView;
import org.jspecify.annotations.Nullable;

/** Runs a write at a bucket's owner, and again on each backup. It answers with the state that it met. */
record Apply(Write write) implements Function<ReadWriteEntryView<BucketKey, Stored>, @Nullable Stored> {

    @Override
    public @Nullable Stored apply(ReadWriteEntryView<BucketKey, Stored> entry) {
        Stored met = entry.find().orElse(null);
        Write.Result result = write.applyTo(met == null ? null : met.state());
        if (result.mustStore()) {
            entry.set(new Stored(Codec.encode(result.state())));
        }
        return met;
    }
}
