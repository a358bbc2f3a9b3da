package dev.ratelimit.runtime.limiter;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.store.Answer;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for their turn on this node. None holds a thread.
 *
 * <p>A turn is a start time that a bucket has granted. When its waiter has left, the turn goes to the longest waiter for
 * the same bucket whose cost it covers, and that one's own turn falls vacant in the same way. So start times keep their
 * spacing and none is wasted while somebody waits. One lock guards it all; waiters are woken outside it.
 */
final class WaitingRoom {

    static final class Waiter {
        private final Step step;
        private final Consumer<@Nullable Answer> wake;
        private @Nullable Answer turn;

        /** @param wake gets the turn when it has come, or null when the room closes */
        Waiter(Step step, Consumer<@Nullable Answer> wake) {
            this.step = step;
            this.wake = wake;
        }
    }

    private final Map<BucketKey, Set<Waiter>> byBucket = new HashMap<>();
    private final Map<String, Integer> byPolicy = new HashMap<>();
    private final Timer timer;
    private boolean closed;

    WaitingRoom(Timer timer) {
        this.timer = timer;
    }

    void join(Waiter waiter, Answer turn) {
        boolean open;
        synchronized (this) {
            open = !closed;
            if (open) {
                waiter.turn = turn;
                byBucket.computeIfAbsent(waiter.step.bucket.key(), key -> new LinkedHashSet<>())
                        .add(waiter);
                byPolicy.merge(waiter.step.ticket.claim().policy().name(), 1, Integer::sum);
            }
        }
        if (open) {
            timer.at(granted(turn).startNanos(), () -> call(waiter, turn));
        } else {
            waiter.wake.accept(null);
        }
    }

    /** False if the waiter is no longer here. */
    synchronized boolean leave(Waiter waiter) {
        BucketKey key = waiter.step.bucket.key();
        Set<Waiter> waiters = byBucket.get(key);
        if (waiters == null || !waiters.remove(waiter)) {
            return false;
        }
        if (waiters.isEmpty()) {
            byBucket.remove(key);
        }
        byPolicy.merge(waiter.step.ticket.claim().policy().name(), -1, Integer::sum);
        return true;
    }

    synchronized int waiting(String policy) {
        return byPolicy.getOrDefault(policy, 0);
    }

    void close() {
        List<Waiter> all;
        synchronized (this) {
            closed = true;
            all = byBucket.values().stream().flatMap(Set::stream).toList();
            all.forEach(this::leave);
        }
        all.forEach(waiter -> waiter.wake.accept(null));
    }

    private void call(Waiter owner, Answer turn) {
        Waiter next = leave(owner) ? owner : heir(owner.step.bucket.key(), granted(turn));
        if (next != null) {
            next.wake.accept(turn);
        }
    }

    private synchronized @Nullable Waiter heir(BucketKey key, Decision.Granted vacant) {
        for (Waiter waiter : byBucket.getOrDefault(key, Set.of())) {
            if (granted(requireNonNull(waiter.turn)).cost() <= vacant.cost()) {
                leave(waiter);
                return waiter;
            }
        }
        return null;
    }

    private static Decision.Granted granted(Answer turn) {
        return (Decision.Granted) turn.decision();
    }
}
