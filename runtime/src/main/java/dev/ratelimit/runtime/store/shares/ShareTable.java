package dev.ratelimit.runtime.store.shares;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * This node's shares, and the recalls that it has to obey.
 *
 * <p>A record is never evicted, because its uses may not have reached the store. When the table is full, new callers go
 * through the store, and a recall for which there is no room holds a group of keys.
 *
 * <p>Each share's monitor orders a use against a recall: the use is either reported or refused. A recall notes its hold
 * before it looks for the share, and a use checks the holds under the monitor, so a share that is just being made is held
 * too.
 */
final class ShareTable {
    /** Nodes that begin to use shares are told of longer recalls by key. For the others, they hold all their shares. */
    private static final long LONG_RECALL_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** Only a pause or a debt makes a recall last longer. Half of the list is kept for those. */
    private static final long LONGEST_USUAL_RECALL_NANOS = 2 * ShareTerms.LONGEST_REFILL.toNanos();

    private static final int MAX_LONG_RECALLS = 20_000;
    private static final int HOLD_GROUPS = 1 << 14;

    /** On average over a full table, which keeps a record about as large as a bucket. */
    private static final int SLOTS_PER_SHARE = 8;

    /** A thread may have read the clock a moment ago and not yet reached its share. */
    private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Map<BucketKey, LocalShare> shares = new ConcurrentHashMap<>();
    private final Map<BucketKey, Long> longRecalls = new ConcurrentHashMap<>();
    private final AtomicLong otherRecallsUntilNanos = new AtomicLong();
    private final AtomicLong allHeldUntilNanos = new AtomicLong();
    private final AtomicLongArray groupHeldUntilNanos = new AtomicLongArray(HOLD_GROUPS);
    private final AtomicLong freeSlots;
    private final long maxShares;

    ShareTable(long maxShares) {
        this.maxShares = maxShares;
        this.freeSlots = new AtomicLong(SLOTS_PER_SHARE * maxShares);
    }

    /** Null if the store has to be asked. */
    Decision.@Nullable Granted take(
            BucketRef bucket, ShareTerms terms, int parts, long cost, long nowNanos, Decision.Issuer issuer) {
        LocalShare share = findOrAdd(bucket.key());
        if (share == null) {
            return null;
        }
        BucketState state;
        synchronized (share) {
            long now = Math.max(nowNanos, share.lastNanos());
            if (now < heldWithoutShareUntil(bucket.key()) || !share.take(bucket.limits(), terms, parts, cost, now)) {
                return null;
            }
            state = share.bucket.state(bucket.limits(), parts, now);
        }
        return new Decision.Granted(bucket.limits(), state, cost, 0, issuer);
    }

    /** Returns what the store has to do instead, if the use has been reported. */
    Op.@Nullable Refund giveBack(BucketKey key, Op.GiveBack giveBack) {
        LocalShare share = shares.get(key);
        if (share == null) {
            return null;
        }
        synchronized (share) {
            return share.giveBack(giveBack.granted().atNanos(), giveBack.tokens());
        }
    }

    /** Stops using a share until then, and reports its uses. */
    List<Op.Use> recall(ShareMessage.Hold hold, long nowNanos) {
        boolean listed = noteRecall(hold, nowNanos);
        while (true) {
            LocalShare share = findOrAdd(hold.key());
            if (share == null) {
                if (!listed) {
                    groupHeldUntilNanos.accumulateAndGet(groupOf(hold.key()), hold.untilNanos(), Math::max);
                }
                share = shares.get(hold.key());
            }
            if (share == null) {
                return List.of();
            }
            synchronized (share) {
                if (!share.isClosed()) {
                    share.holdUntil(listed ? nowNanos : hold.untilNanos());
                    return share.report();
                }
            }
            shares.remove(hold.key(), share);
        }
    }

    /** The uses on the record, which this does not report. */
    List<Op.Use> uses(BucketKey key) {
        LocalShare share = shares.get(key);
        if (share == null) {
            return List.of();
        }
        synchronized (share) {
            return share.uses();
        }
    }

    /** When this node may use its share of the bucket again. */
    long heldUntil(BucketKey key) {
        long until = heldWithoutShareUntil(key);
        LocalShare share = shares.get(key);
        if (share == null) {
            return until;
        }
        synchronized (share) {
            return share.isClosed() ? until : Math.max(until, share.heldUntil());
        }
    }

    /** Keeps a recall for nodes that begin to use shares later, and says whether it is listed by its key. */
    boolean noteRecall(ShareMessage.Hold hold, long nowNanos) {
        boolean listed = hold.untilNanos() - nowNanos > LONG_RECALL_NANOS && list(hold, nowNanos);
        if (!listed) {
            otherRecallsUntilNanos.accumulateAndGet(hold.untilNanos(), Math::max);
        }
        return listed;
    }

    /** What a node must obey that has heard of no recall so far. */
    ShareMessage.Recalls recallsInForce() {
        return new ShareMessage.Recalls(
                otherRecallsUntilNanos.get(),
                longRecalls.entrySet().stream()
                        .map(recall -> new ShareMessage.Hold(recall.getKey(), recall.getValue()))
                        .toList());
    }

    void obey(ShareMessage.Recalls recalls, long nowNanos) {
        long until = recalls.allUntilNanos();
        for (ShareMessage.Hold hold : recalls.holds()) {
            until = list(hold, nowNanos) ? until : Math.max(until, hold.untilNanos());
        }
        otherRecallsUntilNanos.accumulateAndGet(until, Math::max);
        allHeldUntilNanos.accumulateAndGet(until, Math::max);
    }

    void sweep(long nowNanos) {
        long before = nowNanos - GRACE_NANOS;
        longRecalls.values().removeIf(until -> until < before);
        shares.values().removeIf(share -> {
            synchronized (share) {
                return share.closeIfUnneededSince(before);
            }
        });
    }

    long size() {
        return shares.size();
    }

    void clear() {
        shares.clear();
        longRecalls.clear();
        freeSlots.set(SLOTS_PER_SHARE * maxShares);
    }

    private long heldWithoutShareUntil(BucketKey key) {
        long ofMany = Math.max(allHeldUntilNanos.get(), groupHeldUntilNanos.get(groupOf(key)));
        return Math.max(ofMany, longRecalls.getOrDefault(key, 0L));
    }

    private static int groupOf(BucketKey key) {
        return key.hashCode() & (HOLD_GROUPS - 1);
    }

    private boolean list(ShareMessage.Hold hold, long nowNanos) {
        int room = hold.untilNanos() - nowNanos > LONGEST_USUAL_RECALL_NANOS ? MAX_LONG_RECALLS : MAX_LONG_RECALLS / 2;
        boolean fits = longRecalls.size() < room || longRecalls.containsKey(hold.key());
        if (fits) {
            longRecalls.merge(hold.key(), hold.untilNanos(), Math::max);
        }
        return fits;
    }

    private @Nullable LocalShare findOrAdd(BucketKey key) {
        LocalShare share = shares.get(key);
        return share != null || shares.size() >= maxShares
                ? share
                : shares.computeIfAbsent(key, absent -> new LocalShare(freeSlots));
    }
}
