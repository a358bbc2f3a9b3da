package dev.ratelimit.runtime.store.fallback;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.time.Clock;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides calls while the store has failed, as {@code on-store-failure} says. With {@code local}, this node admits its
 * share of each limit.
 *
 * <p>A share starts as full as the bucket was when this node last saw it, so a drained caller stays drained. When the
 * store is back, the bucket is raised to at least what the outage spent. The other nodes' spending is unknown: for a global
 * bucket, or a caller who ran into the share, they are taken to have spent as much as this one.
 *
 * <p>One lock guards taking from and settling a share. Dropping a share takes none, so what is spent while its raise is on
 * the way to the store is forgotten.
 */
public final class Fallback {
    /**
     * @param state under {@code limits}, which are this node's part of the bucket's
     * @param whole the bucket as if only this node had used it
     */
    private record Share(BucketRef bucket, Limits limits, BucketState state, BucketState whole, boolean refused) {}

    private final ConcurrentMap<BucketKey, Share> perKey;
    private final ConcurrentMap<BucketKey, Share> global = new ConcurrentHashMap<>();
    private final Clock clock;
    private final IntSupplier nodes;

    public Fallback(Clock clock, long maxKeys, IntSupplier nodes) {
        this.perKey = Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .<BucketKey, Share>build()
                .asMap();
        this.clock = clock;
        this.nodes = nodes;
    }

    /** Null if the call is to be rejected. A grant has an issuer. */
    public @Nullable Decision decide(BucketRef bucket, Op.Take take, @Nullable BucketState lastSeen) {
        return switch (bucket.onFailure()) {
            case LOCAL -> takeFromShare(bucket, take, lastSeen);
            case ALLOW ->
                new Decision.Granted(
                        Limits.UNLIMITED,
                        new Bucket(null, Limits.UNLIMITED, 0).state(),
                        take.cost(),
                        0,
                        settlement -> null);
            case REJECT -> null;
        };
    }

    private synchronized Decision takeFromShare(BucketRef bucket, Op.Take take, @Nullable BucketState lastSeen) {
        long now = clock.nanos();
        Share before = sharesOf(bucket.key()).get(bucket.key());
        Limits limits = bucket.limits().share(nodes.getAsInt());
        Bucket whole = new Bucket(before == null ? lastSeen : before.whole(), bucket.limits(), now);
        Bucket share = new Bucket(before == null ? whole.scaledTo(limits) : before.state(), limits, now);
        // A cost that fits the bucket but not the share passes when the share is unused, and leaves debt.
        long fitting = take.cost();
        for (Limit limit : limits.asList()) {
            fitting = Math.min(fitting, limit.burst());
        }
        boolean fits = limits.canEverFit(take.cost(), take.maxWaitNanos());
        Decision decision = share.take(fits ? take : new Op.Take(fitting, take.maxWaitNanos(), 0));
        if (decision instanceof Decision.Granted granted) {
            share.debit(take.cost() - granted.cost());
            whole.debit(take.cost());
            decision = new Decision.Granted(
                    limits,
                    share.state(),
                    take.cost(),
                    granted.waitNanos(),
                    settlement -> settle(bucket.key(), settlement));
        }
        boolean refused = decision instanceof Decision.Refused || (before != null && before.refused());
        sharesOf(bucket.key()).put(bucket.key(), new Share(bucket, limits, share.state(), whole.state(), refused));
        return decision;
    }

    /** Once the store has been told of the share, debt is left to the store, and nothing comes back. */
    private synchronized @Nullable Op settle(BucketKey key, Op settlement) {
        Share before = sharesOf(key).get(key);
        if (before == null) {
            return settlement instanceof Op.GiveBack ? null : settlement;
        }
        long now = clock.nanos();
        Bucket share = new Bucket(before.state(), before.limits(), now);
        Bucket whole = new Bucket(before.whole(), before.bucket().limits(), now);
        if (settlement instanceof Op.GiveBack giveBack) {
            share.giveBack(giveBack);
            whole.lowerTo(share.scaledTo(before.bucket().limits()));
        } else if (settlement instanceof Op.Debit debit) {
            share.debit(debit.tokens());
            whole.debit(debit.tokens());
        }
        sharesOf(key)
                .put(key, new Share(before.bucket(), before.limits(), share.state(), whole.state(), before.refused()));
        return null;
    }

    /** What the next write to this bucket must carry ahead of its takes, if an outage spent from it. */
    public Op.@Nullable Raise raiseFor(BucketKey key) {
        Share share = sharesOf(key).get(key);
        if (share == null) {
            return null;
        }
        return new Op.Raise(
                key.isGlobal() || share.refused()
                        ? new Bucket(share.state(), share.limits(), clock.nanos())
                                .scaledTo(share.bucket().limits())
                        : share.whole());
    }

    /** The store has answered this write, and so has any raise in it. */
    public void written(BucketKey key, Write write) {
        if (sharesOf(key).containsKey(key) && write.ops().stream().anyMatch(Op.Raise.class::isInstance)) {
            sharesOf(key).remove(key);
        }
    }

    /** The buckets that still have to be raised. */
    public Stream<BucketRef> spentFrom() {
        return Stream.concat(global.values().stream(), perKey.values().stream()).map(Share::bucket);
    }

    public void sweep() {
        long now = clock.nanos();
        perKey.values().removeIf(share -> share.state().isExpired(now));
    }

    public void clear() {
        perKey.clear();
        global.clear();
    }

    private ConcurrentMap<BucketKey, Share> sharesOf(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }
}
