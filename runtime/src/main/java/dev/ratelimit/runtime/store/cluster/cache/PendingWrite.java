package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A write on its way to its owner, and the future of the state that it meets. */
public final class PendingWrite extends CompletableFuture<@Nullable BucketState> {
    public final BucketKey key;
    public final Write write;

    public PendingWrite(BucketKey key, Write write) {
        this.key = key;
        this.write = write;
    }
}
