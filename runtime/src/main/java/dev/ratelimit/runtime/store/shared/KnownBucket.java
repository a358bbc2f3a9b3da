package dev.ratelimit.runtime.store.shared;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What this node may decide about one shared bucket without asking: a refusal that still holds, and leased tokens.
 *
 * <p>Its monitor guards it, except that a refusal is read without, so that a flood takes no lock. A call may so meet a
 * refusal that another thread is just dropping, as if it had come a moment earlier.
 */
final class KnownBucket {
    /** Threads that only read note their use this seldom, so that they do not fight over the field. */
    private static final long USE_GRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private volatile @Nullable RememberedRefusal refusal;
    private volatile long usedNanos;
    private volatile boolean leaseLow;
    private @Nullable Leases leases;
    private @Nullable BucketState lastSeen;
    private boolean mostlySpent;

    KnownBucket(long nowNanos) {
        usedNanos = nowNanos;
    }

    Decision.@Nullable Refused refusal(Limits limits, Op.Take take, long nowNanos) {
        if (nowNanos - usedNanos > USE_GRAIN_NANOS) {
            usedNanos = nowNanos;
        }
        RememberedRefusal remembered = refusal;
        return remembered == null ? null : remembered.refuse(limits, take, nowNanos);
    }

    /** As {@link #decide}, for a new call, which counts towards the size of the next lease. */
    @Nullable
    Decision countAndDecide(Limits limits, Op.Take take, long nowNanos) {
        Decision refused = refusal(limits, take, nowNanos);
        if (refused != null || limits.largestLease().tokens() == 0) {
            return refused;
        }
        synchronized (this) {
            if (leases == null || !leases.areFor(limits)) {
                leases = new Leases(limits, this);
            }
            leases.countDemand(take.cost(), nowNanos);
            Decision granted = leases.spend(take.cost(), nowNanos);
            if (leaseLow != leases.isLow(nowNanos)) {
                leaseLow = !leaseLow;
            }
            return granted;
        }
    }

    /** A remembered refusal or leased tokens; null if the store has to be asked. */
    synchronized @Nullable Decision decide(Limits limits, Op.Take take, long nowNanos) {
        Decision refused = refusal(limits, take, nowNanos);
        return refused == null && leases != null && leases.areFor(limits)
                ? leases.spend(take.cost(), nowNanos)
                : refused;
    }

    /** Whether the last call found that the next lease is due. */
    boolean isLeaseLow() {
        return leaseLow;
    }

    synchronized Op.@Nullable Lease leaseWanted(Limits limits, long nowNanos) {
        return leases != null && leases.areFor(limits) && leases.isLow(nowNanos) ? leases.next() : null;
    }

    synchronized boolean leaseCovers(long cost, long nowNanos) {
        return leases != null && leases.cover(cost, nowNanos);
    }

    /** Counts in a write that is leaving. */
    synchronized void expect(Write write) {
        RememberedRefusal remembered = refusal;
        if (remembered != null) {
            refusal = remembered.expecting(write);
        }
    }

    /** Notes a write's answer, except for what the write itself or the operations that wait behind it make wrong. */
    synchronized void update(
            SentWrite sent, Write.Result result, @Nullable RememberedRefusal refused, Collection<PendingOp> waiting) {
        Write write = sent.write();
        lastSeen = result.state();
        mostlySpent = refused != null || sent.leavesMostlySpent(result);
        for (Op op : write.ops()) {
            if (op instanceof Op.Lease && leases != null && leases.areFor(write.limits())) {
                leases.received(result.leased(), result.state(), write.nowNanos());
            }
            forgetWhatMayChange(op);
        }
        if (refused != null && waiting.stream().noneMatch(pending -> mayFreeOrPause(pending.op))) {
            refusal = refused;
        }
        waiting.forEach(this::forgetWhatMayChange);
    }

    void forgetWhatMayChange(PendingOp pending) {
        if (pending.endsCalls()) {
            refusal = null;
        }
        forgetWhatMayChange(pending.op);
    }

    private void forgetWhatMayChange(Op op) {
        if (mayFreeOrPause(op)) {
            synchronized (this) {
                refusal = null;
                leases = op instanceof Op.GiveBack ? leases : null;
            }
        }
    }

    synchronized @Nullable BucketState lastSeen() {
        return lastSeen;
    }

    synchronized boolean isMostlySpent() {
        return mostlySpent;
    }

    long usedNanos() {
        return usedNanos;
    }

    private static boolean mayFreeOrPause(Op op) {
        return op instanceof Op.GiveBack
                || op instanceof Op.Refund
                || op instanceof Op.Reset
                || op instanceof Op.Pause
                || op instanceof Op.Lock;
    }
}
