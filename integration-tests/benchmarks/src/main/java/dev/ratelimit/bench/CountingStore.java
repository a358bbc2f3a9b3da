package dev.ratelimit.bench;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.ForwardingStore;
import dev.ratelimit.runtime.store.SharedStore;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts the writes that pass to a store. */
final class CountingStore extends ForwardingStore {
    private final LongAdder writes;

    CountingStore(SharedStore store, LongAdder writes) {
        super(store);
        this.writes = writes;
    }

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        writes.increment();
        return super.apply(key, write);
    }

    @Override
    public CompletionStage<@Nullable BucketState> applyAlone(BucketKey key, Write write) {
        writes.increment();
        return super.applyAlone(key, write);
    }
}
