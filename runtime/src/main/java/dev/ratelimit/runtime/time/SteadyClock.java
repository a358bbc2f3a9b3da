package dev.ratelimit.runtime.time;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Time from {@link System#nanoTime}, starting at zero, that can be moved forward and never back.
 *
 * <p>Nodes agree on a time by each catching up with every reading they receive. A new node is behind all others, so it
 * adopts the cluster's time and cannot disturb it, and no node is ever ahead of the oldest by more than their drift. The
 * offset only grows, atomically, so threads may catch up in any order.
 */
public final class SteadyClock implements Clock {

    /** The wall offset follows only changes larger than this, so that it is the same number from call to call. */
    private static final long WALL_GRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final AtomicLong offset = new AtomicLong(-System.nanoTime());
    private final AtomicLong advancedNanos = new AtomicLong();
    private final AtomicLong calendarAheadNanos = new AtomicLong();
    private volatile long wallCorrectionNanos;
    private volatile long wallOffsetNanos;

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

    @Override
    public long wallOffsetNanos() {
        long now = ownWallOffsetNanos() + wallCorrectionNanos;
        if (Math.abs(now - wallOffsetNanos) > WALL_GRAIN_NANOS) {
            wallOffsetNanos = now;
        }
        return wallOffsetNanos;
    }

    /** Grows by as much as {@link #catchUp} moves the time. Only differences have a meaning. */
    public long caughtUpNanos() {
        return offset.get() - advancedNanos.get();
    }

    /** By this machine's wall clock alone. */
    public long ownWallOffsetNanos() {
        return Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS) + calendarAheadNanos.get() - nanos();
    }

    /** Says how far this machine's wall clock is behind the one that all nodes go by. */
    public void correctWallBy(long nanos) {
        wallCorrectionNanos = nanos;
    }

    /** Moves the calendar too. */
    public void advance(long nanos) {
        advancedNanos.addAndGet(nanos);
        calendarAheadNanos.addAndGet(nanos);
        offset.addAndGet(nanos);
    }

    /** Takes back what {@link #advance} did to the calendar. */
    public void resetCalendar() {
        calendarAheadNanos.set(0);
    }
}
