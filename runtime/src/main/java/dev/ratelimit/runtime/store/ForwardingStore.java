package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Write;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Passes everything to another store, for subclasses that change a part. */
public abstract class ForwardingStore implements SharedStore {
    private final SharedStore store;

    protected ForwardingStore(SharedStore store) {
        this.store = store;
    }

    @Override
    public Decision.@Nullable Granted takeFromLocalShare(BucketRef bucket, long cost, long nowNanos) {
        return store.takeFromLocalShare(bucket, cost, nowNanos);
    }

    @Override
    public CompletionStage<@Nullable BucketState> apply(BucketKey key, Write write) {
        return store.apply(key, write);
    }

    @Override
    public CompletionStage<@Nullable BucketState> applyAlone(BucketKey key, Write write) {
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
    public @Nullable String whyUnusable() {
        return store.whyUnusable();
    }

    @Override
    public boolean hasEarlierRelease() {
        return store.hasEarlierRelease();
    }

    @Override
    public boolean isSilent(BucketKey key) {
        return store.isSilent(key);
    }

    @Override
    public @Nullable BucketState localCopy(BucketRef bucket) {
        return store.localCopy(bucket);
    }

    @Override
    public Limits onThisSide(Limits limits) {
        return store.onThisSide(limits);
    }

    @Override
    public int nodes() {
        return store.nodes();
    }

    @Override
    public int fallbackNodes() {
        return store.fallbackNodes();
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
    public Exchange openExchange(Exchange.Participant participant) {
        return store.openExchange(participant);
    }

    @Override
    public AdminChannel openAdminChannel(AdminChannel.Replica replica) {
        return store.openAdminChannel(replica);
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
