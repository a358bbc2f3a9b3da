package dev.ratelimit.runtime.bucket;

import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a line of limits says: {@link #UNLIMITED}, {@link #BLOCKED}, or the limits of one bucket. These all hold
 * together, and are kept shortest period first.
 */
public final class Limits {
    /** The most limits on one line. */
    public static final int MAX = 8;

    public static final Limits UNLIMITED = new Limits(new Limit[0]);
    public static final Limits BLOCKED = new Limits(new Limit[0]);

    /** A bucket that is full again at once, for writes that are to leave nothing behind. */
    public static final Limits INSTANT = new Limits(new Limit[] {RateLimit.of(1, Duration.ofNanos(1), 1)});

    private static final long LONGEST_LEASE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long SHORTEST_LEASE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private static final Comparator<Limit> ORDER = Comparator.comparingLong(Limit::periodNanos)
            .thenComparingLong(limit -> limit.leakedIn(limit.periodNanos()).whole())
            .thenComparingLong(Limit::burst);

    private final Limit[] limits;

    /** Worked out on first use. Threads that race work out equal values. */
    private Op.@Nullable Lease largestLease;

    /** As {@link #largestLease}. */
    private @Nullable Limits withShares;

    private record Part(int some, int all, Limits limits) {}

    /** As {@link #largestLease}. */
    private @Nullable Part lastPart;

    private final @Nullable ShareTerms shareTerms;

    private Limits(Limit[] limits) {
        this(limits, null);
    }

    private Limits(Limit[] limits, @Nullable ShareTerms shareTerms) {
        this.limits = limits;
        this.shareTerms = shareTerms;
    }

    public static Limits of(Limit... limits) {
        return of(List.of(limits));
    }

    public static Limits of(List<? extends Limit> limits) {
        if (limits.isEmpty() || limits.size() > MAX) {
            throw new IllegalArgumentException("A bucket has 1 to " + MAX + " limits");
        }
        Limit[] sorted = limits.toArray(new Limit[0]);
        Arrays.sort(sorted, ORDER);
        return new Limits(sorted);
    }

    /** False for {@code unlimited} and {@code blocked}, which count nothing. */
    public boolean hasBucket() {
        return limits.length > 0;
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean isBlocked() {
        return this == BLOCKED;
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
        for (Limit limit : limits) {
            if (limit.queues()) {
                return true;
            }
        }
        return false;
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

    /** How long a bucket that has just enough for this take can go unused before returning tokens are lost. */
    public long nanosUntilOverflow(Op.Take take) {
        long shortest = Limit.FOREVER;
        for (Limit limit : limits) {
            long room = limit.burst() + (take.maxWaitNanos() == Limit.FOREVER ? limit.queue() : 0);
            shortest = Math.min(shortest, limit.nanosToFall(Level.of(room, limit.periodNanos()), take.cost()));
        }
        return shortest;
    }

    /**
     * The most that a node may take ahead; no tokens for a small or slow bucket, which stays exact to the token. Half of
     * what a {@link Bucket#lease} may take of the burst goes to the floor that it stands on, which sets its time.
     */
    public Op.Lease largestLease() {
        Op.Lease known = largestLease;
        if (known == null) {
            long nanos = LONGEST_LEASE_NANOS;
            for (Limit limit : limits) {
                nanos = Math.min(nanos, limit.refillNanos() / 200 * Bucket.LEASE_PERCENT);
            }
            long tokens = Limit.FOREVER;
            for (Limit limit : limits) {
                tokens = Math.min(tokens, limit.leakedIn(nanos).whole());
            }
            known = new Op.Lease(nanos < SHORTEST_LEASE_NANOS || tokens < 2 ? 0 : tokens, nanos);
            largestLease = known;
        }
        return known;
    }

    /** Equal limits, for a bucket of which nodes may hold local shares, unless there is a {@link ShareTerms#obstacle}. */
    public Limits withShares() {
        Limits known = withShares;
        if (known == null) {
            known = ShareTerms.obstacle(this) == null ? new Limits(limits, ShareTerms.of(this)) : this;
            withShares = known;
        }
        return known;
    }

    /** Null unless nodes may hold local shares of the bucket. */
    public @Nullable ShareTerms shareTerms() {
        return shareTerms;
    }

    /** The part of each limit that belongs to {@code some} of {@code all} nodes, in the same order. */
    public Limits part(int some, int all) {
        Part known = lastPart;
        if (known == null || known.some != some || known.all != all) {
            Limit[] parts =
                    Stream.of(limits).map(limit -> limit.part(some, all)).toArray(Limit[]::new);
            known = new Part(some, all, new Limits(parts, shareTerms));
            lastPart = known;
        }
        return known.limits;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Limits that && hasBucket() && Arrays.equals(limits, that.limits));
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(limits);
    }

    @Override
    public String toString() {
        return isBlocked() ? "blocked" : Arrays.toString(limits);
    }
}
