package dev.ratelimit.runtime.store.node;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * Whether one policy's callers, or its global bucket, use local shares on this node. They make the remaining count inexact and help only under load, so the
 * write rate turns them on. Starting costs seconds of recalls, so they stay on through a lull.
 *
 * <p>Any thread may count. One thread at a time calls {@link #tick}.
 */
final class ShareDemand {
    static final int BUSY_PER_SECOND = 50;
    static final long LULL_NANOS = TimeUnit.SECONDS.toNanos(30);
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** The takes that a share has admitted, and those that one could have spared their write. */
    final LongAdder admitted = new LongAdder();

    final LongAdder written = new LongAdder();

    private final boolean always;
    private volatile boolean on;
    private long countedNanos;
    private long counted;
    private long busyNanos;

    ShareDemand(boolean always, long nowNanos) {
        this.always = always;
        this.on = always;
        this.countedNanos = nowNanos;
    }

    boolean isOn() {
        return on;
    }

    void tick(long nowNanos) {
        if (always || nowNanos - countedNanos < SECOND_NANOS) {
            return;
        }
        long total = admitted.sum() + written.sum();
        double perSecond = (double) (total - counted) * SECOND_NANOS / (double) (nowNanos - countedNanos);
        counted = total;
        countedNanos = nowNanos;
        if (perSecond >= (on ? BUSY_PER_SECOND / 2.0 : BUSY_PER_SECOND)) {
            busyNanos = nowNanos;
            on = true;
        } else if (nowNanos - busyNanos > LULL_NANOS) {
            on = false;
        }
    }
}
