package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.Timer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for their turn on this node, by bucket. None holds a thread.
 *
 * <p>A turn is a start time that a bucket has granted. When its waiter has left, the turn goes to another waiter for the same bucket whose cost it
 * covers, and that one's own turn falls vacant in the same way. So start times keep their spacing and none is wasted while somebody waits. The timer holds
 * only the turn, so nothing of a call that has left is kept.
 *
 * <p>A vacant turn usually goes to the longest waiter. But while waiters are giving up, that one is about to give up too, so it goes to the newest. This
 * lasts, after each who gives up, for as long as that one had waited.
 *
 * <p>One lock guards it all, and waiters are woken outside it. When leaving races with the turn, whichever removes the waiter first wins.
 */
final class WaitQueues {
    /**
     * @param afterPauses see {@link PauseCheck}
     * @param number orders the turns by their waiters' arrival
     */
    record Turn(
            BucketKey bucket,
            String policy,
            Decision.Granted grant,
            CompletableFuture<Decision.Granted> afterPauses,
            long number,
            long joinedNanos) {}

    interface Waiter {
        /** @param turn the one that has come, or null at shutdown */
        void wake(@Nullable Turn turn);
    }

    private static final class Waiters {
        final NavigableMap<Turn, Waiter> oldestFirst = new TreeMap<>(Comparator.comparingLong(Turn::number));
        long newestFirstUntilNanos;
    }

    private final Map<BucketKey, Waiters> byBucket = new HashMap<>();
    private final Map<String, Integer> countByPolicy = new HashMap<>();
    private final PauseCheck pauses;
    private final Clock clock;
    private final Timer timer;
    private final AtomicLong joined = new AtomicLong();
    private boolean closed;

    WaitQueues(Buckets store, Clock clock, Timer timer) {
        this.pauses = new PauseCheck(store, timer);
        this.clock = clock;
        this.timer = timer;
    }

    Turn newTurn(BucketRef bucket, Decision.Granted grant) {
        return new Turn(
                bucket.key(),
                bucket.policy(),
                grant,
                pauses.of(bucket, grant),
                joined.incrementAndGet(),
                clock.nanos());
    }

    void join(Turn turn, Waiter waiter) {
        boolean open;
        synchronized (this) {
            open = !closed;
            if (open) {
                byBucket.computeIfAbsent(turn.bucket, key -> new Waiters())
                        .oldestFirst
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

    /** False if the turn's waiter is no longer here. */
    synchronized boolean giveUp(Turn turn) {
        Waiters waiters = byBucket.get(turn.bucket);
        if (waiters == null || remove(turn) == null) {
            return false;
        }
        long now = clock.nanos();
        waiters.newestFirstUntilNanos = Math.max(waiters.newestFirstUntilNanos, now + (now - turn.joinedNanos));
        return true;
    }

    synchronized int waiting(String policy) {
        return countByPolicy.getOrDefault(policy, 0);
    }

    void close() {
        List<Waiter> all;
        synchronized (this) {
            closed = true;
            all = byBucket.values().stream()
                    .flatMap(waiters -> waiters.oldestFirst.values().stream())
                    .toList();
            byBucket.clear();
            countByPolicy.clear();
        }
        all.forEach(waiter -> waiter.wake(null));
    }

    private void begin(Turn turn) {
        Waiter own = remove(turn);
        Waiter next = own != null ? own : removeNextFor(turn);
        if (next != null) {
            next.wake(turn);
        }
    }

    private synchronized @Nullable Waiter remove(Turn turn) {
        Waiters waiters = byBucket.get(turn.bucket);
        Waiter waiter = waiters == null ? null : waiters.oldestFirst.remove(turn);
        if (waiters != null && waiter != null) {
            if (waiters.oldestFirst.isEmpty()) {
                byBucket.remove(turn.bucket);
            }
            countByPolicy.merge(turn.policy, -1, Integer::sum);
        }
        return waiter;
    }

    private synchronized @Nullable Waiter removeNextFor(Turn vacant) {
        Waiters waiters = byBucket.get(vacant.bucket);
        if (waiters == null) {
            return null;
        }
        boolean newestFirst = clock.nanos() < waiters.newestFirstUntilNanos;
        for (Turn turn : newestFirst ? waiters.oldestFirst.descendingKeySet() : waiters.oldestFirst.navigableKeySet()) {
            if (turn.grant.cost() <= vacant.grant.cost()) {
                return remove(turn);
            }
        }
        return null;
    }
}
