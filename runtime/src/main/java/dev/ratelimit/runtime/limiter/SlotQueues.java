package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.Timer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait on this node for a slot of a concurrency limit, by bucket and oldest first. None holds a thread.
 *
 * <p>Only the first of a queue asks the bucket: when a call ends on this node, and now and then for those that end on others. A
 * call is either asleep here or driven by one thread. One lock guards the queues, and calls are woken outside it, by the timer.
 */
final class SlotQueues {
    enum Wake {
        ASK_AGAIN,
        TOO_LATE,
        SHUTDOWN
    }

    /** One call's place. */
    static final class Place {
        final long sinceNanos;
        private final BucketRef bucket;
        private final long deadlineNanos;
        private Consumer<Wake> waiter;
        private boolean asleep;
        private long sleeps;
        private long notBeforeNanos;

        Place(BucketRef bucket, long nowNanos, long maxWaitNanos, Consumer<Wake> waiter) {
            this.bucket = bucket;
            this.sinceNanos = nowNanos;
            this.deadlineNanos =
                    nowNanos + Math.min(maxWaitNanos, bucket.limits().longestSlotWaitNanos());
            this.waiter = waiter;
        }
    }

    private final Map<BucketKey, Set<Place>> byBucket = new HashMap<>();
    private final Map<String, Integer> countByPolicy = new HashMap<>();
    private final Clock clock;
    private final Timer timer;
    private boolean closed;

    SlotQueues(Clock clock, Timer timer) {
        this.clock = clock;
        this.timer = timer;
    }

    synchronized boolean hasWaiters(BucketKey bucket) {
        return byBucket.containsKey(bucket);
    }

    synchronized int waiting(String policy) {
        return countByPolicy.getOrDefault(policy, 0);
    }

    /** Joins the queue, or goes back to sleep in it. False if the queue is full or the call has no time left. */
    synchronized boolean sleep(Place place) {
        Set<Place> queue = byBucket.getOrDefault(place.bucket.key(), Set.of());
        boolean isNew = !queue.contains(place);
        if (closed
                || clock.nanos() >= place.deadlineNanos
                || (isNew && queue.size() >= place.bucket.limits().slotPlaces())) {
            return false;
        }
        if (isNew) {
            byBucket.computeIfAbsent(place.bucket.key(), key -> new LinkedHashSet<>())
                    .add(place);
            countByPolicy.merge(place.bucket.policy(), 1, Integer::sum);
            if (place.deadlineNanos - place.sinceNanos < Limit.FOREVER) {
                timer.at(place.deadlineNanos, () -> wake(place));
            }
        }
        place.asleep = true;
        long sleep = ++place.sleeps;
        if (place.equals(first(place.bucket.key()))) {
            timer.at(
                    Math.max(place.notBeforeNanos, clock.nanos() + Retries.PAUSE_NANOS),
                    () -> wakeIfStillIn(sleep, place));
        }
        return true;
    }

    /**
     * For a call that is awake, and is done with the queue.
     *
     * @param spacingNanos until the next may start. Calls here are past their turns in a rate's queue, and would else start together
     */
    synchronized void leave(Place place, long spacingNanos) {
        Set<Place> queue = byBucket.get(place.bucket.key());
        boolean wasFirst = place.equals(first(place.bucket.key()));
        if (queue == null || !queue.remove(place)) {
            return;
        }
        // The timer may still hold the place.
        place.waiter = wake -> {};
        countByPolicy.merge(place.bucket.policy(), -1, Integer::sum);
        if (queue.isEmpty()) {
            byBucket.remove(place.bucket.key());
        } else if (wasFirst) {
            queue.iterator().next().notBeforeNanos = Math.max(place.notBeforeNanos, clock.nanos() + spacingNanos);
            wakeFirst(place.bucket.key());
        }
    }

    synchronized void wakeFirst(BucketKey bucket) {
        Place first = first(bucket);
        if (first != null) {
            timer.at(Math.max(first.notBeforeNanos, clock.nanos()), () -> wake(first));
        }
    }

    /** Does nothing if the call is awake. */
    void wake(Place place) {
        Consumer<Wake> waiter;
        Wake why;
        synchronized (this) {
            if (!place.asleep) {
                return;
            }
            place.asleep = false;
            waiter = place.waiter;
            why = closed ? Wake.SHUTDOWN : clock.nanos() >= place.deadlineNanos ? Wake.TOO_LATE : Wake.ASK_AGAIN;
        }
        waiter.accept(why);
    }

    void close() {
        List<Place> all;
        synchronized (this) {
            closed = true;
            all = byBucket.values().stream().flatMap(Set::stream).toList();
        }
        all.forEach(this::wake);
    }

    private void wakeIfStillIn(long sleep, Place place) {
        synchronized (this) {
            if (place.sleeps != sleep) {
                return;
            }
        }
        wake(place);
    }

    private @Nullable Place first(BucketKey bucket) {
        Set<Place> queue = byBucket.get(bucket);
        return queue == null ? null : queue.iterator().next();
    }
}
