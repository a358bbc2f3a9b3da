package dev.ratelimit.bench;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.SharedStore;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Counts the writes that pass to a store. */
record CountingStore(SharedStore store, LongAdder writes) implements SharedStore {
    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        writes.increment();
        return store.apply(key, write);
    }

    @Override
    public CompletionStage<@Nullable BucketState> applyAlone(BucketKey key, Write write) {
        writes.increment();
        return store.applyAlone(key, write);
    }

    @Override
    public Object ownersOf(BucketKey key) {
        return store.ownersOf(key);
    }

    @Override
    public boolean isFaultOfOneBucket(Throwable cause) {
        return store.isFaultOfOneBucket(cause);
    }

    @Override
    public boolean isUsable() {
        return store.isUsable();
    }

    @Override
    public int nodes() {
        return store.nodes();
    }

    @Override
    public int shares() {
        return store.shares();
    }

    @Override
    public long keys() {
        return store.keys();
    }

    @Override
    public long evictions() {
        return store.evictions();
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
