package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import org.jspecify.annotations.Nullable;

/**
 * What this node knows about one shared bucket without asking: its last state, a refusal that still holds, and leases.
 * Its lane's lock guards it, except that {@link #refusal} may be called without, so that a flood takes no lock.
 */
final class Knowledge {
    private volatile @Nullable RememberedRefusal refusal;
    private @Nullable Leases leases;
    private @Nullable BucketState lastSeen;
    private boolean drained;

    @Nullable
    Answer refusal(Limits limits, Charge charge, long nowNanos) {
        RememberedRefusal remembered = refusal;
        return remembered == null ? null : remembered.refuse(limits, charge, nowNanos);
    }

    /** A remembered refusal or leased tokens; null if the bucket has to be asked. */
    @Nullable
    Answer answer(Limits limits, Charge charge, long nowNanos) {
        Answer refused = refusal(limits, charge, nowNanos);
        Leases held = leasesFor(limits);
        return refused == null && held != null ? held.spend(charge.cost(), nowNanos) : refused;
    }

    /** Counts a call towards the size of the next lease, and pays it from the present one if it can. */
    @Nullable
    Answer demand(Limits limits, long cost, long nowNanos) {
        if (leases == null || !leases.areFor(limits)) {
            leases = new Leases(limits);
        }
        leases.countDemand(cost, nowNanos);
        return leases.spend(cost, nowNanos);
    }

    @Nullable
    Leases leasesFor(Limits limits) {
        return leases != null && leases.areFor(limits) ? leases : null;
    }

    Op.@Nullable Lease leaseWanted(Limits limits, long nowNanos) {
        Leases held = leasesFor(limits);
        return held == null ? null : held.wanted(nowNanos);
    }

    boolean leaseCovers(long cost, long nowNanos) {
        return leases != null && leases.cover(cost, nowNanos);
    }

    void giveBackToLease(Decision.Granted receipt, long tokens) {
        if (leases != null) {
            leases.giveBack(receipt, tokens);
        }
    }

    void sending(Write write) {
        RememberedRefusal remembered = refusal;
        if (remembered != null) {
            refusal = remembered.expecting(write);
        }
    }

    /** Notes what a write's answer tells. */
    void saw(Flight sent, Write.Result result) {
        Write write = sent.write();
        lastSeen = result.state();
        if (sent.leases() != null) {
            sent.leases().received(result.leased(), result.state(), write.nowNanos());
        }
        drained = new Bucket(lastSeen, write.limits(), write.nowNanos()).nanosUntilFits(Charge.of(1)) > 0;
    }

    void remember(RememberedRefusal refused) {
        drained = true;
        refusal = refused;
    }

    /** Drops what this step may prove wrong. */
    void outdate(Op step) {
        refusal = null;
        leases = step instanceof Op.GiveBack ? leases : null;
    }

    void forget() {
        refusal = null;
        leases = null;
        lastSeen = null;
    }

    @Nullable
    BucketState lastSeen() {
        return lastSeen;
    }

    boolean isDrained() {
        return drained;
    }

    boolean isWorthKeeping() {
        return drained || (leases != null && leases.arePossible());
    }
}
