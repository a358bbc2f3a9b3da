package dev.ratelimit.runtime.store.fallback;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.OwnCalls;
import dev.ratelimit.runtime.store.SavedBucket;
import dev.ratelimit.runtime.time.Clock;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides calls while the store has failed, as {@code on-store-failure} says. With {@code local}, this node admits its
 * share of each limit, and tells the store what it spent when the store is back.
 *
 * <p>Until all nodes have told it, the store has more tokens than it should. So a node whose share ran out keeps to
 * that share for a moment after the outage.
 *
 * <p>Each share has its own lock. What was spent from a share that is evicted is forgotten.
 */
public final class Fallback {
    private final ConcurrentMap<BucketKey, FallbackShare> perKey;
    private final ConcurrentMap<BucketKey, FallbackShare> global = new ConcurrentHashMap<>();
    private final OwnCalls ownCalls;
    private final Clock clock;
    private final IntSupplier nodes;
    private final Function<BucketRef, @Nullable BucketState> lastSeen;

    /** @param lastSeen the most used state of a bucket that this node knows of */
    public Fallback(
            Clock clock,
            OwnCalls ownCalls,
            long maxShares,
            IntSupplier nodes,
            Function<BucketRef, @Nullable BucketState> lastSeen) {
        this.perKey = Caffeine.newBuilder()
                .maximumSize(maxShares)
                .executor(Runnable::run)
                .<BucketKey, FallbackShare>build()
                .asMap();
        this.clock = clock;
        this.ownCalls = ownCalls;
        this.nodes = nodes;
        this.lastSeen = lastSeen;
    }

    /** Null if the call is to be rejected. A call that is admitted counts as in progress, in any mode. */
    public @Nullable Decision decide(BucketRef bucket, Op.Take take, long nowNanos) {
        return take.holds().isNone()
                ? decide(bucket, take, OpenCalls.Report.alone(nowNanos, InProgress.NONE))
                : ownCalls.<@Nullable Decision>during(
                        bucket.key(),
                        InProgress.NONE,
                        held -> decide(bucket, take, OpenCalls.Report.alone(clock.nanos(), held)));
    }

    private @Nullable Decision decide(BucketRef bucket, Op.Take take, OpenCalls.Report own) {
        return switch (bucket.onFailure()) {
            case LOCAL ->
                withShare(bucket, share -> {
                    Decision decision = share.take(bucket, nodes.getAsInt(), take, own);
                    if (decision instanceof Decision.Refused) {
                        share.ranOut(own.atNanos());
                    }
                    return decision;
                });
            case ALLOW ->
                new Decision.Granted(
                        Limits.UNLIMITED,
                        new Bucket(null, Limits.UNLIMITED, 0).state(),
                        take.cost(),
                        0,
                        settlement -> null,
                        take.holds());
            case REJECT -> null;
        };
    }

    /** Tries the lockout on this node's share, and returns that; null if the bucket has none. */
    public @Nullable BucketState lock(BucketRef bucket, Op.Lock lock) {
        return bucket.onFailure() != OnStoreFailure.LOCAL
                ? null
                : ownCalls.during(
                        bucket.key(),
                        InProgress.NONE,
                        held -> withShare(
                                bucket, share -> share.lock(lock, OpenCalls.Report.alone(clock.nanos(), held))));
    }

    /** @param action answers null if the share is closed */
    private <T> T withShare(BucketRef bucket, Function<FallbackShare, @Nullable T> action) {
        ConcurrentMap<BucketKey, FallbackShare> shares = sharesOf(bucket.key());
        while (true) {
            FallbackShare share = shares.computeIfAbsent(
                    bucket.key(), key -> new FallbackShare(bucket, nodes.getAsInt(), lastSeen.apply(bucket), clock));
            T result = action.apply(share);
            if (result != null) {
                return result;
            }
            shares.remove(bucket.key(), share);
        }
    }

    /** Null unless an outage has only just ended, and the call is beyond this node's share. */
    public Decision.@Nullable Refused refusalAfterOutage(BucketKey key, Op.Take take, long nowNanos) {
        FallbackShare share = sharesOf(key).get(key);
        return share == null ? null : share.cap(take, nowNanos);
    }

    /** What this node has spent from the bucket since the last report, which the caller must now deliver. */
    public Op.@Nullable Add report(BucketKey key) {
        FallbackShare share = sharesOf(key).get(key);
        return share == null ? null : share.report();
    }

    /** The store has answered a write to this bucket. Until then the share stays, or the next outage would get a fresh one. */
    public void written(BucketKey key) {
        FallbackShare share = sharesOf(key).get(key);
        if (share != null && share.closeIfReported(clock.nanos())) {
            sharesOf(key).remove(key, share);
        }
    }

    /** The buckets that have a share, and so need a write. */
    public Stream<BucketRef> spentFrom() {
        return allShares().map(FallbackShare::bucket);
    }

    /** As {@link dev.ratelimit.runtime.store.BucketStore#forEachUnsent}. */
    public void forEachUnsent(Consumer<SavedBucket> action) {
        allShares().forEach(share -> {
            BucketRef bucket = share.bucket();
            action.accept(new SavedBucket(bucket.key(), share.addedTo(lastSeen.apply(bucket)), false));
        });
    }

    public void sweep() {
        long now = clock.nanos();
        perKey.values().removeIf(share -> share.closeIfRefilled(now));
    }

    public void clear() {
        perKey.clear();
        global.clear();
    }

    private Stream<FallbackShare> allShares() {
        return Stream.concat(global.values().stream(), perKey.values().stream());
    }

    private ConcurrentMap<BucketKey, FallbackShare> sharesOf(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }
}
