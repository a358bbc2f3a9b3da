package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import org.jspecify.annotations.Nullable;

/**
 * The tokens that this node has taken ahead from one bucket, and the demand that sizes the next lease. {@link
 * Bucket#lease} says why spending them keeps the bound. The next lease is fetched while the current one is being spent,
 * so a steady caller never waits. The {@link NodeBucket}'s monitor guards it.
 */
final class Leases {
    /** With fewer calls than this in a lease's time, a bucket is quiet and a lease would mostly go to waste. */
    private static final int HOT_CALLS = 4;

    private final class HeldLease implements Decision.Issuer {
        final BucketState state;
        final long size;
        final long endNanos;
        long left;

        HeldLease(BucketState state, long size, long endNanos) {
            this.state = state;
            this.size = size;
            this.endNanos = endNanos;
            this.left = size;
        }

        /** Tokens go back to this lease, even if it has ended; never to the bucket. */
        @Override
        public @Nullable Op giveBack(Op.GiveBack giveBack) {
            synchronized (here) {
                left += giveBack.tokens();
            }
            return null;
        }

        @Override
        public Op debit(Op.Debit debit) {
            return debit;
        }
    }

    private final Limits limits;
    private final NodeBucket here;
    private final Op.Lease largest;
    private @Nullable HeldLease current;
    private @Nullable HeldLease next;
    private long deniedUntilNanos;
    private long windowEndNanos;
    private long calls;
    private long tokens;
    private long earlierCalls;
    private long earlierTokens;

    Leases(Limits limits, NodeBucket here) {
        this.limits = limits;
        this.here = here;
        this.largest = limits.largestLease();
    }

    boolean areFor(Limits other) {
        return limits.equals(other);
    }

    void countDemand(long cost, long nowNanos) {
        if (nowNanos >= windowEndNanos) {
            boolean adjacent = nowNanos < windowEndNanos + largest.nanos();
            earlierCalls = adjacent ? calls : 0;
            earlierTokens = adjacent ? tokens : 0;
            calls = 0;
            tokens = 0;
            windowEndNanos = nowNanos + largest.nanos();
        }
        calls++;
        tokens = Math.min(Limit.MAX_TOKENS, tokens + cost);
    }

    @Nullable
    Decision spend(long cost, long nowNanos) {
        HeldLease lease = covering(cost, nowNanos);
        if (lease == null) {
            return null;
        }
        lease.left -= cost;
        return new Decision.Granted(limits, lease.state, cost, 0, lease);
    }

    boolean cover(long cost, long nowNanos) {
        return covering(cost, nowNanos) != null;
    }

    /** Whether the next write should ask for {@link #next}. */
    boolean isLow(long nowNanos) {
        return next == null
                && (current == null || current.left <= current.size / 2)
                && nowNanos >= deniedUntilNanos
                && Math.max(calls, earlierCalls) >= HOT_CALLS;
    }

    Op.Lease next() {
        return new Op.Lease(Math.min(largest.tokens(), (Math.max(tokens, earlierTokens) + 1) / 2), largest.nanos());
    }

    /** A lease's time counts from when its write was sent. */
    void received(long leased, BucketState state, long sentNanos) {
        if (leased == 0) {
            deniedUntilNanos = sentNanos + largest.nanos() / 4;
        } else if (current == null) {
            current = new HeldLease(state, leased, sentNanos + largest.nanos());
        } else {
            next = new HeldLease(state, leased, sentNanos + largest.nanos());
        }
    }

    private @Nullable HeldLease covering(long cost, long nowNanos) {
        while (current != null && (nowNanos > current.endNanos || (current.left < cost && next != null))) {
            current = next;
            next = null;
        }
        return current != null && current.left >= cost ? current : null;
    }
}
