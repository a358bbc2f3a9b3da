package dev.ratelimit.runtime.store.node;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * This node's {@link LocalShare}s, and the recalls that it has to obey.
 *
 * <p>A record is never evicted, because its uses may not have reached the store. When there is no room for more, new callers go
 * through the store, and a recall holds all keys of a group that have no record. Callers who have one keep their shares.
 *
 * <p>The bucket's monitor orders a use against a recall, so the use is either reported or refused.
 */
final class ShareRecords {

    /** Nodes that begin to use shares are told of longer recalls by key. For the others, they hold all their shares. */
    private static final long LONG_RECALL_NANOS = TimeUnit.SECONDS.toNanos(10);
    /** Only a pause or a debt makes a recall last longer. Half of the list is kept for those. */
    private static final long LONGEST_USUAL_RECALL_NANOS = 2 * ShareTerms.LONGEST_REFILL.toNanos();

    private static final int MAX_LISTED = 20_000;

    private final AtomicLong unlistedUntilNanos = new AtomicLong();
    private final AtomicLong allHeldUntilNanos = new AtomicLong();

    final NodeBuckets buckets;
    private final LocalShare.Room room;

    ShareRecords(NodeBuckets buckets, LocalShare.Room room) {
        this.buckets = buckets;
        this.room = room;
    }

    /** Returns this node's view of the bucket afterwards; null if the store has to be asked. */
    @Nullable
    BucketState take(
            NodeBucket found, BucketRef bucket, ShareAgreement.Permission permission, long cost, long nowNanos) {
        Limits limits = bucket.limits();
        ShareTerms terms = requireNonNull(limits.shareTerms());
        return buckets.<@Nullable BucketState>locked(found, here -> {
            long held = heldUntil(here);
            LocalShare share = nowNanos < held ? null : findOrAdd(here, here.share == null && hasRoom());
            if (share == null) {
                return null;
            }
            long now = Math.max(nowNanos, share.lastNanos());
            return share.take(limits, terms, permission.parts(), cost, now)
                    ? share.bucket.state(
                            limits,
                            terms,
                            permission.parts(),
                            Math.max(held, permission.usableFrom(bucket.shareGroup(), terms)),
                            now)
                    : null;
        });
    }

    /** Returns what the store has to do instead, if the use has been reported. */
    @Nullable
    Op giveBack(BucketKey key, Op.GiveBack giveBack) {
        return buckets.<@Nullable Op>locked(
                buckets.get(key),
                here -> here.share == null
                        ? null
                        : here.share.giveBack(giveBack.granted().atNanos(), giveBack.tokens()));
    }

    /** Stops using a share until then, and reports its uses. */
    List<Op.Use> recall(ShareMessage.Hold hold, long nowNanos) {
        noteRecall(hold, nowNanos);
        return buckets.locked(buckets.get(hold.key()), here -> {
            LocalShare share = findOrAdd(here, hasRoom());
            if (share == null) {
                room.holdGroup(hold.key(), hold.untilNanos());
                return List.of();
            }
            share.holdUntil(hold.untilNanos());
            return share.report();
        });
    }

    /** When this node may use its share of the bucket again. */
    long heldUntil(BucketKey key) {
        return buckets.locked(buckets.get(key), this::heldUntil);
    }

    /** Keeps a recall for nodes that begin to use shares later. */
    private void noteRecall(ShareMessage.Hold hold, long nowNanos) {
        if (hold.untilNanos() - nowNanos <= LONG_RECALL_NANOS || !list(hold, nowNanos)) {
            unlistedUntilNanos.accumulateAndGet(hold.untilNanos(), Math::max);
        }
    }

    /** What a node must obey that has heard of no recall so far. */
    ShareMessage.Recalls recallsInForce() {
        return new ShareMessage.Recalls(
                unlistedUntilNanos.get(),
                room.listed.stream()
                        .map(LocalShare::listedRecall)
                        .filter(Objects::nonNull)
                        .toList());
    }

    void obey(ShareMessage.Recalls recalls, long nowNanos) {
        long until = recalls.allUntilNanos();
        for (ShareMessage.Hold hold : recalls.holds()) {
            until = list(hold, nowNanos) ? until : Math.max(until, hold.untilNanos());
        }
        unlistedUntilNanos.accumulateAndGet(until, Math::max);
        allHeldUntilNanos.accumulateAndGet(until, Math::max);
    }

    private long heldUntil(NodeBucket here) {
        return Math.max(
                allHeldUntilNanos.get(), here.share == null ? room.groupHeldUntil(here.key) : here.share.heldUntil());
    }

    /** False if the list is full. It has room of its own, so that paused callers take none from the others. */
    private boolean list(ShareMessage.Hold hold, long nowNanos) {
        int most = hold.untilNanos() - nowNanos > LONGEST_USUAL_RECALL_NANOS ? MAX_LISTED : MAX_LISTED / 2;
        return buckets.locked(buckets.get(hold.key()), here -> {
            boolean fits = room.listed.size() < most;
            LocalShare share = findOrAdd(here, fits && room.all.get() < room.maxRecords + MAX_LISTED);
            if (share == null || !(fits || share.listedRecall() != null)) {
                return false;
            }
            share.list(hold);
            return true;
        });
    }

    private boolean hasRoom() {
        return room.records() < room.maxRecords;
    }

    private @Nullable LocalShare findOrAdd(NodeBucket here, boolean mayAdd) {
        if (here.share == null && mayAdd) {
            here.share = new LocalShare(room, room.groupHeldUntil(here.key));
        }
        return here.share;
    }
}
