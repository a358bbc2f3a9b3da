package dev.ratelimit.runtime.store;

import java.util.concurrent.CompletableFuture;

/** A node's store as a whole, for the engine, metrics and health. */
public interface StoreControl extends AutoCloseable {

    StoreStatus status();

    /** Frees the memory of buckets that are full again. It may block. */
    void sweep();

    /** Fills every bucket. */
    CompletableFuture<Void> clear();

    @Override
    void close();
}
