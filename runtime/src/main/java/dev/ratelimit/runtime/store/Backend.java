package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Where the buckets of several nodes are stored: an embedded cluster, or a server. */
public interface Backend extends AutoCloseable {

    /** A write that is still on its way carries an earlier time, and may need the state that has since refilled. */
    Duration KEPT_WHEN_FULL = Duration.ofSeconds(30);

    /**
     * The per-key buckets on this node, copies included, or else on the server.
     *
     * @param evicted those dropped for want of room
     */
    record Size(long keys, long evicted) {}

    /**
     * Applies the write atomically, and answers with the state that it met, or null if there was none. It never blocks
     * or throws. The answer may fail or never come, and the write may then have landed, or even twice.
     */
    CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write);

    /** This node's own copy of the bucket, if it holds one. It may be out of date. */
    @Nullable
    BucketState localCopy(BucketKey key);

    Size size();

    /** Drops what has been full for a while. It may block. */
    void sweep();

    /** Removes every bucket, for all nodes. */
    CompletionStage<Void> clear();

    @Override
    void close();
}
