package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Write;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Buckets that several nodes share. Leases, remembered refusals and the fallback are in {@code SharedStoreClient}, which calls it. */
public interface SharedStore extends AutoCloseable {
    /** A write that is still on its way carries an earlier time, and may need the state that has since refilled. */
    Duration KEPT_WHEN_FULL = Duration.ofSeconds(30);

    /** After this time, {@link #onThisSide} is the whole limit again. */
    Duration LONGEST_ON_ONE_SIDE = Duration.ofMinutes(1);

    /** Tokens from this node's local share of the bucket, with no message; null if it has none to give. */
    default Decision.@Nullable Granted takeFromLocalShare(BucketRef bucket, long cost, long nowNanos) {
        return null;
    }

    /**
     * Applies the write atomically, and answers with the state that it met, or null if there was none. It never blocks
     * or throws. The answer may fail or never come, and the write may then have landed, or even twice.
     */
    CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write);

    /** The same for a write that is likely to hang, and so must not travel with others. */
    default CompletionStage<@Nullable BucketState> applyAlone(BucketKey key, Write write) {
        return apply(key, write);
    }

    /** Names the nodes that a write to this key needs. Keys with equal owners fail and recover together. */
    Object ownersOf(BucketKey key);

    /** Whether a write failed for a reason of its bucket's own, so that its owners' other buckets are still good. */
    default boolean isFaultOfOneBucket(Throwable cause) {
        return false;
    }

    /** False while this node must not trust the store, as on the small side of a split. Cheap to call. */
    boolean isUsable();

    /** Why it is not usable, for the log; null while that is no cause for a warning yet. */
    default @Nullable String whyUnusable() {
        return "this node cannot reach it";
    }

    /**
     * Whether a node that a write to this key needs has fallen silent, as opposed to being slow. The store finds out by
     * being asked again and again, every few milliseconds, while a write waits.
     */
    default boolean isSilent(BucketKey key) {
        return false;
    }

    /** Whether a write might have to run on a node of the first release, which knows only rates. Cheap to call. */
    default boolean hasEarlierRelease() {
        return false;
    }

    /** What this node knows of the bucket without asking, such as its own copy. It may be out of date. */
    default @Nullable BucketState localCopy(BucketRef bucket) {
        return null;
    }

    /** The part of these limits that the nodes on this side of a possible split may use. Cheap to call. */
    default Limits onThisSide(Limits limits) {
        return limits;
    }

    /** The nodes that this one can reach now, itself included. */
    int nodes();

    /** How many nodes divide a limit between them when the store fails. At least one. */
    int fallbackNodes();

    /** The per-key buckets held on this node, copies included, or else on the server. */
    long keys();

    /** The per-key buckets that have been evicted there for want of room. */
    long evictions();

    /** Drops what has been full for a while. It may take time, and is called now and then on a thread that can wait. */
    void sweep();

    /** As {@link BucketStore#openAdminChannel}. */
    default AdminChannel openAdminChannel(AdminChannel.Replica replica) {
        return AdminChannel.alone(replica);
    }

    /** As {@link BucketStore#openExchange}. */
    default Exchange openExchange(Exchange.Participant participant) {
        return Exchange.NONE;
    }

    /** Removes every bucket, for all nodes. */
    CompletionStage<Void> clear();

    @Override
    void close();
}
