package dev.ratelimit.bench;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts the writes that pass to a store. */
record CountingStore(Backend store, LongAdder writes) implements Backend {

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        writes.increment();
        return store.apply(key, write);
    }

    @Override
    public @Nullable BucketState localCopy(BucketKey key) {
        return store.localCopy(key);
    }

    @Override
    public Size size() {
        return store.size();
    }

    @Override
    public void sweep() {
        store.sweep();
    }

    @Override
    public CompletionStage<Void> clear() {
        return store.clear();
    }

    @Override
    public void close() {
        store.close();
    }
}
