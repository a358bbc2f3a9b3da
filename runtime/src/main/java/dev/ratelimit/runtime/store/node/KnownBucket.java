package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * What this node may decide about one bucket without asking the store: a refusal that still holds, and leased tokens.
 *
 * <p>The {@link NodeBucket}'s monitor guards it, except that the refusal is read without. A call may so meet a refusal that
 * another thread is just dropping, as if it had come a moment earlier.
 */
final class KnownBucket {

    private final NodeBucket here;
    private volatile @Nullable RememberedRefusal refusal;
    private volatile boolean leaseLow;
    private @Nullable Leases leases;
    private @Nullable BucketState lastSeen;
    private boolean mostlySpent;

    KnownBucket(NodeBucket here) {
        this.here = here;
    }

    Decision.@Nullable Refused refusal(Limits limits, Op.Take take, long nowNanos) {
        RememberedRefusal remembered = refusal;
        return remembered == null ? null : remembered.refuse(limits, take, nowNanos);
    }

    /** Leased tokens for a new call, which counts towards the size of the next lease; null if there are none. */
    @Nullable
    Decision countAndSpend(Limits limits, long cost, long nowNanos) {
        if (leases == null || !leases.areFor(limits)) {
            leases = new Leases(limits, here);
        }
        leases.countDemand(cost, nowNanos);
        Decision granted = leases.spend(cost, nowNanos);
        if (leaseLow != leases.isLow(nowNanos)) {
            leaseLow = !leaseLow;
        }
        return granted;
    }

    /** A remembered refusal or leased tokens, for a call that has waited; null if the store has to be asked. */
    @Nullable
    Decision decide(Limits limits, Op.Take take, long nowNanos) {
        Decision refused = refusal(limits, take, nowNanos);
        return refused == null && leases != null && leases.areFor(limits)
                ? leases.spend(take.cost(), nowNanos)
                : refused;
    }

    /** Whether the last call found that the next lease is due. It needs no lock. */
    boolean isLeaseLow() {
        return leaseLow;
    }

    Op.@Nullable Lease leaseWanted(Limits limits, long nowNanos) {
        return leases != null && leases.areFor(limits) && leases.isLow(nowNanos) ? leases.next() : null;
    }

    boolean leaseCovers(long cost, long nowNanos) {
        return leases != null && leases.cover(cost, nowNanos);
    }

    /** Call before sending a write. Its takes count as granted, so the calls behind them are refused at once. */
    void expect(Write write) {
        RememberedRefusal remembered = refusal;
        if (remembered != null) {
            refusal = remembered.expecting(write);
        }
    }

    /** Notes a write's answer, except for what the write itself or the operations that wait behind it make wrong. */
    void update(
            Write write,
            Write.Result result,
            boolean spent,
            @Nullable RememberedRefusal refused,
            Collection<PendingOp> waiting) {
        lastSeen = result.state();
        mostlySpent = spent;
        for (Op op : write.ops()) {
            if (op instanceof Op.Lease && leases != null && leases.areFor(write.limits())) {
                leases.received(result.leased(), result.state(), write.nowNanos());
            }
            forget(op.outdates());
        }
        if (refused != null && waiting.stream().allMatch(pending -> pending.op.outdates() == Op.Outdates.NOTHING)) {
            refusal = refused;
        }
        waiting.forEach(this::forgetWhatMayChange);
    }

    void forgetWhatMayChange(PendingOp pending) {
        forget(pending.ended.isNone() ? Op.Outdates.NOTHING : Op.Outdates.REFUSALS);
        forget(pending.op.outdates());
    }

    private void forget(Op.Outdates outdated) {
        if (outdated != Op.Outdates.NOTHING) {
            refusal = null;
            leases = outdated == Op.Outdates.REFUSALS ? leases : null;
        }
    }

    @Nullable
    BucketState lastSeen() {
        return lastSeen;
    }

    boolean isMostlySpent() {
        return mostlySpent;
    }
}
