package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.ShareBucket;
import dev.ratelimit.runtime.bucket.ShareTerms;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.ShareMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * This node's share of one bucket, and the record of when it was used. Uses in one time slot are recorded together, at
 * the time of the last, which can only overstate the bucket's level. A slot that has been reported never changes again.
 *
 * <p>The {@link NodeBucket}'s monitor guards it.
 */
final class LocalShare {
    /** A caller who needs more, as under a line with a much shorter and a much longer limit, goes through the store. */
    private static final int MAX_SLOTS = 256;

    private static final long[] NO_SLOTS = {};

    /** What all records of a node may take together. Threads that race may go beyond it by one each. */
    static final class Room {

        /** On average over all records, which keeps a record about as large as a bucket. */
        private static final int SLOTS_PER_RECORD = 8;

        private static final int GROUPS = 1 << 14;

        final long maxRecords;
        final AtomicLong all = new AtomicLong();
        /** The records with a long recall, which nodes that begin to use shares are told of by key. */
        final Set<LocalShare> listed = ConcurrentHashMap.newKeySet();
        /** What all records may still grow by, beyond their first slot. */
        private final AtomicLong freeSlots;

        /** The end of the last recall, for the keys that have no record. */
        private final AtomicLongArray groupHeldUntilNanos = new AtomicLongArray(GROUPS);

        Room(long maxRecords) {
            this.maxRecords = maxRecords;
            this.freeSlots = new AtomicLong(SLOTS_PER_RECORD * maxRecords);
        }

        void holdGroup(BucketKey key, long untilNanos) {
            groupHeldUntilNanos.accumulateAndGet(key.hashCode() & (GROUPS - 1), untilNanos, Math::max);
        }

        long groupHeldUntil(BucketKey key) {
            return groupHeldUntilNanos.get(key.hashCode() & (GROUPS - 1));
        }

        long records() {
            return Math.max(0, all.get() - listed.size());
        }
    }

    final ShareBucket bucket = new ShareBucket();
    private final Room room;
    /** A time and a number of tokens for each slot, oldest first. */
    private long[] slots = NO_SLOTS;

    /** The tokens asked back of reported slots, by their times. */
    private @Nullable Map<Long, Long> refunded;

    private @Nullable Limits lastLimits;
    private int size;
    private long reportedNanos = -1;

    /** Uses before this time are no longer on the record. */
    private long firstNanos;

    private volatile long recalledUntilNanos;
    private long usesMatterUntilNanos;
    private volatile @Nullable BucketKey listedAs;

    LocalShare(Room room, long recalledUntilNanos) {
        this.room = room;
        this.recalledUntilNanos = recalledUntilNanos;
        room.all.incrementAndGet();
    }

    /** Takes tokens and records them, unless the share is empty, recalled or out of room. The time is not before {@link #lastNanos}. */
    boolean take(Limits limits, ShareTerms terms, int parts, long cost, long nowNanos) {
        // Under new limits, only the store can tell what the earlier uses leave.
        boolean changed = size > 0 && !limits.equals(lastLimits);
        lastLimits = limits;
        if (changed || nowNanos < recalledUntilNanos) {
            return false;
        }
        long last = lastNanos();
        boolean sameSlot = last > reportedNanos && last / terms.slotNanos() == nowNanos / terms.slotNanos();
        if (!sameSlot) {
            forgetBefore(nowNanos - terms.memoryNanos());
        }
        if ((!sameSlot && !makeRoom()) || !bucket.take(limits, parts, cost, nowNanos)) {
            return false;
        }
        if (!sameSlot) {
            firstNanos = size == 0 ? nowNanos : firstNanos;
            size += 2;
            slots[size - 1] = 0;
        }
        slots[size - 2] = nowNanos;
        slots[size - 1] += cost;
        usesMatterUntilNanos = Math.max(usesMatterUntilNanos, nowNanos + terms.memoryNanos());
        return true;
    }

    /** The time of the last use; -1 if there is none. */
    long lastNanos() {
        return size == 0 ? -1 : slots[size - 2];
    }

    /** Takes tokens of the use at that time off the record. If it has been reported, that is left to the store instead. */
    Op.@Nullable GiveBackUse giveBack(long usedNanos, long tokens) {
        int slot = 0;
        while (slot < size && slots[slot] < usedNanos) {
            slot += 2;
        }
        if (slot == size || usedNanos < firstNanos) {
            return null;
        }
        if (slots[slot] <= reportedNanos) {
            refunded = refunded != null ? refunded : new HashMap<>();
            long before = refunded.merge(slots[slot], tokens, Long::sum) - tokens;
            return new Op.GiveBackUse(slots[slot], slots[slot + 1] - before, tokens);
        }
        slots[slot + 1] -= tokens;
        return null;
    }

    long heldUntil() {
        return recalledUntilNanos;
    }

    void holdUntil(long nanos) {
        recalledUntilNanos = Math.max(recalledUntilNanos, nanos);
    }

    /** Null unless it is listed. It needs no lock. */
    ShareMessage.@Nullable Hold listedRecall() {
        BucketKey key = listedAs;
        return key == null ? null : new ShareMessage.Hold(key, recalledUntilNanos);
    }

    void list(ShareMessage.Hold hold) {
        holdUntil(hold.untilNanos());
        listedAs = hold.key();
        room.listed.add(this);
    }

    List<Op.Use> report() {
        reportedNanos = Math.max(reportedNanos, lastNanos());
        return uses();
    }

    List<Op.Use> uses() {
        List<Op.Use> uses = new ArrayList<>(size / 2);
        for (int slot = 0; slot < size; slot += 2) {
            uses.add(new Op.Use(slots[slot], slots[slot + 1]));
        }
        return uses;
    }

    /** Gives back the room of what has not mattered since that time. If that is everything, it says so, and must be forgotten. */
    boolean releaseIfUnneededSince(long nanos) {
        if (usesMatterUntilNanos < nanos && slots.length > 0) {
            room.freeSlots.addAndGet(slots.length / 2 - 1);
            slots = NO_SLOTS;
            refunded = null;
            size = 0;
        }
        if (recalledUntilNanos >= nanos) {
            return false;
        }
        if (listedAs != null) {
            listedAs = null;
            room.listed.remove(this);
        }
        if (slots.length == 0) {
            room.all.decrementAndGet();
        }
        return slots.length == 0;
    }

    /** As {@link #releaseIfUnneededSince}. The remaining count still depends on when the last recall ended. */
    boolean expire(BucketKey key, long nanos) {
        boolean released = releaseIfUnneededSince(nanos);
        if (released) {
            room.holdGroup(key, recalledUntilNanos);
        }
        return released;
    }

    /** For one more slot. A full record doubles. */
    private boolean makeRoom() {
        if (size < slots.length) {
            return true;
        }
        int more = size / 2;
        if (more == MAX_SLOTS
                || (more > 0 && room.freeSlots.getAndUpdate(free -> free < more ? free : free - more) < more)) {
            return false;
        }
        slots = Arrays.copyOf(slots, Math.max(2, 2 * size));
        return true;
    }

    private void forgetBefore(long nanos) {
        int old = 0;
        while (old < size && slots[old] < nanos) {
            firstNanos = slots[old] + 1;
            if (refunded != null) {
                refunded.remove(slots[old]);
            }
            old += 2;
        }
        size -= old;
        System.arraycopy(slots, old, slots, 0, size);
    }
}
