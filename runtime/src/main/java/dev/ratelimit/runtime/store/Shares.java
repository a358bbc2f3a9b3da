package dev.ratelimit.runtime.store;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What this node admits by itself while the store has failed: its share of each limit.
 *
 * <p>A share starts as full as the bucket was when this node last saw it, so a drained caller stays drained. When the
 * store is back, the bucket is raised by what the outage spent. The other nodes' spending is unknown: for a global
 * bucket, or a caller who ran into the share, they are taken to have spent as much as this one.
 */
final class Shares {

    /**
     * @param share the state under {@code shareLimits}
     * @param whole the bucket as if only this node had used it
     */
    private record Entry(BucketRef bucket, Limits shareLimits, BucketState share, BucketState whole, boolean refused) {}

    private final ConcurrentMap<BucketKey, Entry> perKey;
    private final ConcurrentMap<BucketKey, Entry> global = new ConcurrentHashMap<>();
    private final IntSupplier nodes;

    Shares(long maxKeys, IntSupplier nodes) {
        this.perKey = Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .<BucketKey, Entry>build()
                .asMap();
        this.nodes = nodes;
    }

    synchronized Answer take(BucketRef bucket, Charge charge, @Nullable BucketState lastSeen, long nowNanos) {
        Entry entry = entriesOf(bucket.key()).get(bucket.key());
        Limits shareLimits = bucket.limits().share(nodes.getAsInt());
        Bucket whole = new Bucket(entry == null ? lastSeen : entry.whole(), bucket.limits(), nowNanos);
        Bucket share = new Bucket(entry == null ? whole.scaledTo(shareLimits) : entry.share(), shareLimits, nowNanos);
        // A cost that fits the bucket but not the share passes when the share is unused, and leaves debt.
        long fitting = charge.cost();
        for (Limit limit : shareLimits.asList()) {
            fitting = Math.min(fitting, limit.burst());
        }
        boolean fits = shareLimits.canEverFit(charge.cost(), charge.maxWaitNanos());
        Decision decision = share.take(fits ? charge : new Charge(fitting, charge.maxWaitNanos(), 0));
        if (decision instanceof Decision.Granted granted) {
            share.debit(charge.cost() - granted.cost());
            whole.debit(charge.cost());
            decision = new Decision.Granted(share.state(), charge.cost(), granted.waitNanos());
        }
        boolean refused = decision instanceof Decision.Refused || (entry != null && entry.refused());
        entriesOf(bucket.key())
                .put(bucket.key(), new Entry(bucket, shareLimits, share.state(), whole.state(), refused));
        return new Answer(decision, shareLimits, Answer.Source.SHARE);
    }

    /** Says whether there still was a share to correct. */
    synchronized boolean correct(BucketKey key, Decision.Granted receipt, long difference, long nowNanos) {
        Entry entry = entriesOf(key).get(key);
        if (entry == null) {
            return false;
        }
        Bucket share = new Bucket(entry.share(), entry.shareLimits(), nowNanos);
        Bucket whole = new Bucket(entry.whole(), entry.bucket().limits(), nowNanos);
        if (difference < 0) {
            share.giveBack(receipt, -difference);
            whole.lowerTo(share.scaledTo(entry.bucket().limits()));
        } else {
            share.debit(difference);
            whole.debit(difference);
        }
        entriesOf(key)
                .put(
                        key,
                        new Entry(entry.bucket(), entry.shareLimits(), share.state(), whole.state(), entry.refused()));
        return true;
    }

    /** What the next write to this bucket must carry, if an outage spent from it. */
    Op.@Nullable Raise owed(BucketKey key, long nowNanos) {
        Entry entry = entriesOf(key).get(key);
        if (entry == null) {
            return null;
        }
        return new Op.Raise(
                key.isGlobal() || entry.refused()
                        ? new Bucket(entry.share(), entry.shareLimits(), nowNanos)
                                .scaledTo(entry.bucket().limits())
                        : entry.whole());
    }

    void settled(BucketKey key) {
        entriesOf(key).remove(key);
    }

    /** Some of the buckets that are still owed something. */
    List<BucketRef> someOwed(int most) {
        return Stream.concat(global.values().stream(), perKey.values().stream())
                .limit(most)
                .map(Entry::bucket)
                .toList();
    }

    void sweep(long nowNanos) {
        perKey.values().removeIf(entry -> entry.share().isExpired(nowNanos));
    }

    void clear() {
        perKey.clear();
        global.clear();
    }

    private ConcurrentMap<BucketKey, Entry> entriesOf(BucketKey key) {
        return key.isGlobal() ? global : perKey;
    }
}
