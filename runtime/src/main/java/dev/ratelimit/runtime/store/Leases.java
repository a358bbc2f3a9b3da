package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The tokens that this node has taken ahead from one bucket, and the demand that sizes the next lease. {@link
 * Bucket#lease} says why spending them keeps the bound. The next lease is fetched while the current one is being spent,
 * so a steady caller never waits. Guarded by its lane's lock.
 */
final class Leases {

    private static final long MAX_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long MIN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    /** With fewer calls than this in a lease's time, a bucket is quiet and a lease would mostly go to waste. */
    private static final int HOT_CALLS = 4;

    private static final class Lease {
        final BucketState state;
        final long size;
        final long endNanos;
        long left;

        Lease(BucketState state, long size, long endNanos) {
            this.state = state;
            this.size = size;
            this.endNanos = endNanos;
            this.left = size;
        }
    }

    private final Limits limits;
    private final long leaseNanos;
    private final long maxTokens;

    private @Nullable Lease current;
    private @Nullable Lease next;
    private long deniedUntilNanos;

    private long windowEndNanos;
    private long calls;
    private long tokens;
    private long earlierCalls;
    private long earlierTokens;

    /** Half of what a lease may take of the burst goes to the floor that it stands on, which sets its time. */
    Leases(Limits limits) {
        this.limits = limits;
        long nanos = MAX_NANOS;
        for (int i = 0; i < limits.size(); i++) {
            nanos = Math.min(nanos, limits.get(i).refillNanos() / 200 * Bucket.LEASE_PERCENT);
        }
        long most = Long.MAX_VALUE;
        for (int i = 0; i < limits.size(); i++) {
            most = Math.min(most, limits.get(i).leakedIn(nanos).whole());
        }
        this.leaseNanos = nanos;
        this.maxTokens = nanos < MIN_NANOS ? 0 : most;
    }

    boolean areFor(Limits other) {
        return limits.equals(other);
    }

    /** False for a small or slow bucket, which stays exact to the token. */
    boolean arePossible() {
        return maxTokens >= 2;
    }

    void countDemand(long cost, long nowNanos) {
        if (nowNanos >= windowEndNanos) {
            boolean adjacent = nowNanos < windowEndNanos + leaseNanos;
            earlierCalls = adjacent ? calls : 0;
            earlierTokens = adjacent ? tokens : 0;
            calls = 0;
            tokens = 0;
            windowEndNanos = nowNanos + leaseNanos;
        }
        calls++;
        tokens = Math.min(Limit.MAX_TOKENS, tokens + cost);
    }

    @Nullable
    Answer spend(long cost, long nowNanos) {
        Lease lease = covering(cost, nowNanos);
        if (lease == null) {
            return null;
        }
        lease.left -= cost;
        return new Answer(new Decision.Granted(lease.state, cost, 0), limits, Answer.Source.LEASE);
    }

    boolean cover(long cost, long nowNanos) {
        return covering(cost, nowNanos) != null;
    }

    /** Tokens go back to the lease that they came from, if it still runs; never to the bucket. */
    @SuppressWarnings("ReferenceEquality")
    void giveBack(Decision.Granted receipt, long given) {
        if (current != null && current.state == receipt.state()) {
            current.left += given;
        }
    }

    /** The lease to ask for with the next write, if one is wanted. */
    Op.@Nullable Lease wanted(long nowNanos) {
        boolean runningLow = next == null && (current == null || current.left <= current.size / 2);
        if (!runningLow || !arePossible() || nowNanos < deniedUntilNanos || Math.max(calls, earlierCalls) < HOT_CALLS) {
            return null;
        }
        return new Op.Lease(Math.min(maxTokens, (Math.max(tokens, earlierTokens) + 1) / 2), leaseNanos);
    }

    /** A lease's time counts from when its write was sent. */
    void received(long leased, BucketState state, long sentNanos) {
        if (leased == 0) {
            deniedUntilNanos = sentNanos + leaseNanos / 4;
        } else if (current == null) {
            current = new Lease(state, leased, sentNanos + leaseNanos);
        } else {
            next = new Lease(state, leased, sentNanos + leaseNanos);
        }
    }

    private @Nullable Lease covering(long cost, long nowNanos) {
        while (current != null && (nowNanos > current.endNanos || (current.left < cost && next != null))) {
            current = next;
            next = null;
        }
        return current != null && current.left >= cost ? current : null;
    }
}
