package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.store.BucketKey;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Keeps part of a global bucket for callers that this node first saw some time ago.
 *
 * <p>Newcomers and known callers are in two tables, each bounded and dropping its least recent. A newcomer enters the
 * second by coming back when old enough, or by growing old while there is room, so a flood of new keys pushes out only
 * other newcomers.
 */
public final class Reserve {
    /** The largest that a table needs to be. */
    public static final long MAX_CALLERS = 100_000;

    private final Map<BucketKey, Long> firstSeen = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<BucketKey, Boolean> known = new LinkedHashMap<>(16, 0.75f, true);
    private final int percent;
    private final long knownAfterNanos;
    private final long tableSize;

    public Reserve(int percent, Duration knownAfter, long tableSize) {
        this.percent = percent;
        this.knownAfterNanos = knownAfter.toNanos();
        this.tableSize = tableSize;
    }

    /** Notes the caller, and says what percentage of the bucket is kept from it. */
    synchronized int keptFrom(BucketKey caller, long nowNanos) {
        if (known.get(caller) != null) {
            return 0;
        }
        if (nowNanos - firstSeen.computeIfAbsent(caller, absent -> nowNanos) >= knownAfterNanos) {
            firstSeen.remove(caller);
            known.put(caller, true);
            if (known.size() > tableSize) {
                known.remove(known.keySet().iterator().next());
            }
            return 0;
        }
        if (firstSeen.size() > tableSize) {
            BucketKey leastRecent = firstSeen.keySet().iterator().next();
            if (nowNanos - requireNonNull(firstSeen.remove(leastRecent)) >= knownAfterNanos
                    && known.size() < tableSize) {
                known.put(leastRecent, true);
            }
        }
        return percent;
    }

    public synchronized void clear() {
        firstSeen.clear();
        known.clear();
    }

    synchronized int size() {
        return firstSeen.size() + known.size();
    }
}
