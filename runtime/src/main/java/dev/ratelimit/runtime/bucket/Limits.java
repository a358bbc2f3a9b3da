package dev.ratelimit.runtime.bucket;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits of one bucket, which all hold together. They are kept shortest period first. */
public final class Limits {

    /** The most limits on one line. */
    public static final int MAX = 8;

    private static final Comparator<Limit> ORDER = Comparator.comparingLong(Limit::periodNanos)
            .thenComparingLong(Limit::count)
            .thenComparingLong(Limit::burst);

    private final Limit[] limits;
    private final boolean queues;

    private Limits(Limit[] limits) {
        if (limits.length == 0 || limits.length > MAX) {
            throw new IllegalArgumentException("A bucket has 1 to " + MAX + " limits");
        }
        this.limits = limits;
        boolean any = false;
        for (Limit limit : limits) {
            any |= limit.queues();
        }
        this.queues = any;
    }

    public static Limits of(Limit... limits) {
        return of(List.of(limits));
    }

    public static Limits of(List<Limit> limits) {
        Limit[] sorted = limits.toArray(new Limit[0]);
        Arrays.sort(sorted, ORDER);
        return new Limits(sorted);
    }

    public int size() {
        return limits.length;
    }

    public Limit get(int index) {
        return limits[index];
    }

    public List<Limit> asList() {
        return List.of(limits);
    }

    public boolean queues() {
        return queues;
    }

    /** Whether a bucket that nobody else uses would take this cost within this wait. */
    public boolean canEverFit(long cost, long maxWaitNanos) {
        for (Limit limit : limits) {
            if (cost > limit.burst()) {
                long wait = limit.nanosToFall(Level.of(cost, limit.periodNanos()), limit.burst());
                if (cost > limit.burst() + limit.queue() || wait > Math.min(maxWaitNanos, limit.maxWaitNanos())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** One node's part of each limit, in the same order. */
    public Limits share(int nodes) {
        return new Limits(Stream.of(limits).map(limit -> limit.share(nodes)).toArray(Limit[]::new));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Limits that && Arrays.equals(limits, that.limits));
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(limits);
    }

    @Override
    public String toString() {
        return Arrays.toString(limits);
    }
}
