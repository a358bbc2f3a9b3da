package dev.ratelimit.runtime.time;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Time from {@link System#nanoTime}, starting at zero, that can be moved forward and never back.
 *
 * <p>Nodes agree on a time by each catching up with every reading they receive. A new node is behind all others, so it
 * adopts the cluster's time and cannot disturb it, and no node is ever ahead of the oldest by more than their drift. The
 * offset only grows, atomically, so threads may catch up in any order.
 */
public final class SteadyClock implements Clock {

    private final AtomicLong offset = new AtomicLong(-System.nanoTime());

    @Override
    public long nanos() {
        return System.nanoTime() + offset.get();
    }

    /** Moves forward to another node's reading, if that is ahead. */
    public void catchUp(long otherNanos) {
        long needed = otherNanos - System.nanoTime();
        if (needed > offset.get()) {
            offset.accumulateAndGet(needed, Math::max);
        }
    }

    public void advance(long nanos) {
        offset.addAndGet(nanos);
    }
}
