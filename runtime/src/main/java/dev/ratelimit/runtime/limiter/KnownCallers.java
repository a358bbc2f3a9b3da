package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.BucketKey;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The callers of one policy that this node first saw some time ago, who may use its {@code reserve}.
 *
 * <p>Newcomers and known callers are in two tables, each bounded and dropping its least recent. A newcomer enters the
 * second by coming back when old enough, or by growing old while there is room, so a flood of new keys pushes out only
 * other newcomers. One lock guards both.
 */
final class KnownCallers {
    /** The largest that a table needs to be. */
    private static final long MAX_CALLERS = 100_000;

    private final Map<BucketKey, Long> firstSeen = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<BucketKey, Boolean> known = new LinkedHashMap<>(16, 0.75f, true);
    private final long tableSize;

    KnownCallers(long maxKeys) {
        this.tableSize = Math.min(MAX_CALLERS, maxKeys);
    }

    /** Also notes that the caller has been here. */
    synchronized boolean isKnown(BucketKey caller, Duration knownAfter, long nowNanos) {
        if (known.get(caller) != null) {
            return true;
        }
        long seenBy = nowNanos - knownAfter.toNanos();
        if (firstSeen.computeIfAbsent(caller, absent -> nowNanos) <= seenBy) {
            firstSeen.remove(caller);
            known.put(caller, true);
            if (known.size() > tableSize) {
                known.remove(known.keySet().iterator().next());
            }
            return true;
        }
        if (firstSeen.size() > tableSize) {
            BucketKey leastRecent = firstSeen.keySet().iterator().next();
            if (requireNonNull(firstSeen.remove(leastRecent)) <= seenBy && known.size() < tableSize) {
                known.put(leastRecent, true);
            }
        }
        return false;
    }

    synchronized int size() {
        return firstSeen.size() + known.size();
    }
}
