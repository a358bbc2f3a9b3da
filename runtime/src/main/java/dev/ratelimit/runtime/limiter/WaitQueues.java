package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Timer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for their turn on this node, by bucket. None holds a thread.
 *
 * <p>A turn is a start time that a bucket has granted. When its waiter has left, the turn goes to the longest waiter for
 * the same bucket whose cost it covers, and that one's own turn falls vacant in the same way. So start times keep their
 * spacing and none is wasted while somebody waits. The timer holds only the turn, so nothing of a call that has left is
 * kept.
 *
 * <p>One lock guards it all, and waiters are woken outside it. When leaving races with the turn, whichever removes the
 * waiter first wins.
 */
final class WaitQueues {
    /** Equal only to itself. */
    static final class Turn {
        private final BucketKey bucket;
        private final String policy;
        private final Decision.Granted grant;

        Turn(BucketKey bucket, String policy, Decision.Granted grant) {
            this.bucket = bucket;
            this.policy = policy;
            this.grant = grant;
        }
    }

    interface Waiter {
        /** @param grant that of the turn that has come, or null at shutdown */
        void wake(Decision.@Nullable Granted grant);
    }

    private final Map<BucketKey, Map<Turn, Waiter>> byBucket = new HashMap<>();
    private final Map<String, Integer> countByPolicy = new HashMap<>();
    private final Timer timer;
    private boolean closed;

    WaitQueues(Timer timer) {
        this.timer = timer;
    }

    void join(Turn turn, Waiter waiter) {
        boolean open;
        synchronized (this) {
            open = !closed;
            if (open) {
                byBucket.computeIfAbsent(turn.bucket, key -> new LinkedHashMap<>())
                        .put(turn, waiter);
                countByPolicy.merge(turn.policy, 1, Integer::sum);
            }
        }
        if (open) {
            timer.at(turn.grant.startNanos(), () -> begin(turn));
        } else {
            waiter.wake(null);
        }
    }

    /** Returns the turn's waiter, or null if it is no longer here. */
    synchronized @Nullable Waiter leave(Turn turn) {
        Map<Turn, Waiter> queue = byBucket.get(turn.bucket);
        Waiter waiter = queue == null ? null : queue.remove(turn);
        if (waiter != null) {
            byBucket.remove(turn.bucket, Map.of());
            countByPolicy.merge(turn.policy, -1, Integer::sum);
        }
        return waiter;
    }

    synchronized int waiting(String policy) {
        return countByPolicy.getOrDefault(policy, 0);
    }

    void close() {
        List<Waiter> all;
        synchronized (this) {
            closed = true;
            all = byBucket.values().stream()
                    .flatMap(queue -> queue.values().stream())
                    .toList();
            byBucket.clear();
            countByPolicy.clear();
        }
        all.forEach(waiter -> waiter.wake(null));
    }

    private void begin(Turn turn) {
        Waiter own = leave(turn);
        Waiter next = own != null ? own : removeNextFor(turn);
        if (next != null) {
            next.wake(turn.grant);
        }
    }

    private synchronized @Nullable Waiter removeNextFor(Turn vacant) {
        for (Turn turn : byBucket.getOrDefault(vacant.bucket, Map.of()).keySet()) {
            if (turn.grant.cost() <= vacant.grant.cost()) {
                return leave(turn);
            }
        }
        return null;
    }
}
