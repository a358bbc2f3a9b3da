package dev.ratelimit.runtime.store.room;

import dev.ratelimit.runtime.store.BucketRef;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Says which groups of callers may begin another quota count. A group is one policy's callers who are logged in, or its other callers.
 *
 * <p>All counts together get {@code store.max-keys}, and the anonymous ones half of that. A group is full when it has eight times
 * the room that is still free, so it always leaves some to the others. It stays full until it has shrunk by a quarter, as at the end
 * of a period: a caller who found no room must not get a count that starts from zero later.
 *
 * <p>The {@link Evictor} brings the numbers, which in a cluster are of this node's copies. They are a sample and a moment old, so the
 * bound is not exact. Calls read the result without a lock.
 */
public final class QuotaRoom {
    private static final int TIMES_THE_FREE_ROOM = 8;
    private static final int COUNT_AFTER_ONE_IN = 64;
    private static final long COUNT_WHILE_FULL_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final long maxKeys;

    /** Each with the size at which it became full. */
    private volatile Map<Integer, Long> full = Map.of();

    private volatile boolean inUse;
    private long countedKeys;
    private long countedNanos;

    QuotaRoom(long maxKeys) {
        this.maxKeys = maxKeys;
    }

    boolean isFull(int group) {
        if (!inUse) {
            inUse = true;
        }
        Map<Integer, Long> groups = full;
        return !groups.isEmpty() && groups.containsKey(group);
    }

    /** Whether the groups may have changed enough to be counted again, with so many buckets in the store. */
    boolean needsCount(long keys, long nowNanos) {
        if (!full.isEmpty() && nowNanos - countedNanos > COUNT_WHILE_FULL_NANOS) {
            return true;
        }
        return inUse
                && Math.max(keys, countedKeys) > maxKeys / 4
                && Math.abs(keys - countedKeys) > maxKeys / COUNT_AFTER_ONE_IN;
    }

    void update(Map<Integer, Long> byGroup, long keys, long nowNanos) {
        long all = 0;
        long anonymous = 0;
        for (Map.Entry<Integer, Long> group : byGroup.entrySet()) {
            all += group.getValue();
            anonymous += BucketRef.isAnonymous(group.getKey()) ? group.getValue() : 0;
        }
        Map<Integer, Long> nowFull = new HashMap<>();
        for (Map.Entry<Integer, Long> group : byGroup.entrySet()) {
            long size = group.getValue();
            long free = BucketRef.isAnonymous(group.getKey())
                    ? Math.min(maxKeys - all, maxKeys / 2 - anonymous)
                    : maxKeys - all;
            Long whenFull = full.get(group.getKey());
            if (whenFull != null && size > whenFull - whenFull / 4) {
                nowFull.put(group.getKey(), whenFull);
            } else if (size >= Math.max(maxKeys / COUNT_AFTER_ONE_IN, TIMES_THE_FREE_ROOM * free)) {
                nowFull.put(group.getKey(), size);
            }
        }
        full = Map.copyOf(nowFull);
        countedKeys = keys;
        countedNanos = nowNanos;
    }
}
