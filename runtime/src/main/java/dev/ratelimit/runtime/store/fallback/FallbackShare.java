package dev.ratelimit.runtime.store.fallback;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.time.Clock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * This node's part of one bucket during an outage, and the tokens that the store has not yet been told of. Its monitor
 * guards it. Once it is closed it grants nothing more, and the thread that finds it so makes another.
 */
final class FallbackShare implements Decision.Issuer {
    /** Time for the other nodes to notice that the store is back, and to tell it what they spent. */
    private static final long OTHERS_REPORT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Clock clock;
    private BucketRef bucket;
    private Limits limits;
    private BucketState state;
    private long unreported;
    private boolean closed;
    private volatile long capsUntilNanos = Long.MIN_VALUE;

    /** It starts as full as the bucket was when it was last seen. */
    FallbackShare(BucketRef bucket, int nodes, @Nullable BucketState lastSeen, Clock clock) {
        this.clock = clock;
        this.bucket = bucket;
        this.limits = bucket.limits().part(1, nodes);
        this.state = lastSeen == null
                ? new Bucket(null, limits, clock.nanos()).state()
                : new Bucket(lastSeen, bucket.limits(), clock.nanos()).scaledTo(limits);
    }

    /** Null if it is closed. */
    synchronized @Nullable Decision take(BucketRef asked, int nodes, Op.Take take, OpenCalls.Report own) {
        if (closed) {
            return null;
        }
        bucket = asked;
        limits = asked.limits().part(1, nodes);
        Bucket share = new Bucket(state, limits, own.atNanos());
        share.report(own);
        Decision decision = share.take(fitting(take));
        if (!(decision instanceof Decision.Granted granted)) {
            return decision;
        }
        share.debit(take.cost() - granted.cost());
        state = take.cost() == granted.cost() ? granted.state() : share.state();
        unreported = Math.min(Limit.FOREVER, unreported + take.cost());
        return new Decision.Granted(limits, state, take.cost(), granted.waitNanos(), this, granted.held());
    }

    /** The share afterwards; null if it is closed. */
    synchronized @Nullable BucketState lock(Op.Lock lock, OpenCalls.Report own) {
        if (closed) {
            return null;
        }
        Bucket share = new Bucket(state, limits, own.atNanos());
        share.report(own);
        share.lock(lock);
        state = share.state();
        return state;
    }

    /** A cost that fits the bucket but not the share passes when the share is unused, and leaves debt. */
    private Op.Take fitting(Op.Take take) {
        if (limits.canEverFit(take.cost(), take.maxWaitNanos())) {
            return take;
        }
        return new Op.Take(Math.min(take.cost(), limits.smallestBurst()), take.maxWaitNanos(), 0, take.holds());
    }

    /** Tokens that the store has been told of do not come back. Once it is closed, debt is left to the store. */
    @Override
    public synchronized @Nullable Op settle(Op settlement) {
        if (closed) {
            return settlement instanceof Op.GiveBack ? null : settlement;
        }
        Bucket share = new Bucket(state, limits, clock.nanos());
        if (settlement instanceof Op.GiveBack giveBack) {
            share.giveBack(giveBack);
            unreported = Math.max(0, unreported - giveBack.tokens());
        } else if (settlement instanceof Op.Debit debit) {
            share.debit(debit.tokens());
            unreported = Math.min(Limit.FOREVER, unreported + debit.tokens());
        }
        state = share.state();
        return null;
    }

    /** The outage has refused a call, so the bucket is in demand and the other nodes are likely to have spent from it too. */
    void ranOut(long nowNanos) {
        capsUntilNanos = nowNanos + OTHERS_REPORT_NANOS;
    }

    /** After an outage in which it ran out, it caps what this node asks of the store. Null if the call may go there. */
    Decision.@Nullable Refused cap(Op.Take take, long nowNanos) {
        if (nowNanos >= capsUntilNanos) {
            return null;
        }
        synchronized (this) {
            // The store has the slots again.
            Op.Take tokens = new Op.Take(take.cost(), take.maxWaitNanos(), take.reservedPercent());
            Decision decision = new Bucket(state, limits, nowNanos).take(fitting(tokens));
            state = decision.state();
            return decision instanceof Decision.Refused refused && !refused.isOnlyForOpenCalls(tokens, nowNanos)
                    ? refused
                    : null;
        }
    }

    /** What has been spent since the last report; null if nothing. */
    synchronized Op.@Nullable Add report() {
        long tokens = unreported;
        unreported = 0;
        return tokens == 0
                ? null
                : new Op.Add(new Bucket(state, limits, clock.nanos()).newest(tokens, bucket.limits()));
    }

    /** The whole bucket with this share's lockout and with what has not been reported, which this does not report. */
    synchronized BucketState addedTo(@Nullable BucketState whole) {
        long now = clock.nanos();
        List<Op> ops = List.of(
                new Op.Add(new Bucket(state, limits, now).newest(unreported, bucket.limits())),
                new Op.Pause(state.history().pausedUntilNanos()));
        return new Write(bucket.limits(), now, now, false, ops).applyTo(whole).state();
    }

    synchronized boolean closeIfReported(long nowNanos) {
        closed |= unreported == 0 && nowNanos >= capsUntilNanos;
        return closed;
    }

    synchronized boolean closeIfRefilled(long nowNanos) {
        closed |= state.isExpired(nowNanos);
        return closed;
    }

    synchronized BucketRef bucket() {
        return bucket;
    }
}
