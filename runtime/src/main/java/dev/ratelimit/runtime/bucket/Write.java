package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Operations to apply to one bucket, atomically. A write carries its limits and its time, so it gives the same result
 * wherever it runs: on each copy of the bucket, and again on the sender, which needs only the state that the write met
 * to know every answer. Applied twice, it may take tokens twice, but it gives back and debits once.
 *
 * @param stamp tells this write from others: it rises with time, and no node uses one twice
 * @param touch whether to store the state even if nothing changed, so that a bucket that refuses counts as in use
 * @param own what the sender's calls hold of the bucket before this write; null if it has nothing to say of them
 */
public record Write(
        Limits limits, long nowNanos, long stamp, boolean touch, List<Op> ops, OpenCalls.@Nullable Report own) {
    private static final Op.Take ONE_AT_ONCE = new Op.Take(1, 0, 0, InProgress.ONE_SLOT);

    public Write(Limits limits, long nowNanos, long stamp, boolean touch, List<Op> ops) {
        this(limits, nowNanos, stamp, touch, ops, null);
    }

    /**
     * What a write did.
     *
     * @param state the bucket afterwards, whose time may be earlier than the write's
     * @param mustStore false if the stored state may stay as it is
     * @param decisions one for each {@link Op.Take}, in order
     * @param leased the tokens that an {@link Op.Lease} got
     * @param drained whether it refused a call, or the next one could not start at once
     */
    public record Result(
            BucketState state, boolean mustStore, List<Decision> decisions, long leased, boolean drained) {}

    /** This write, to be made only under that recall. */
    public Write after(Op.Recall recall) {
        List<Op> all = new ArrayList<>(ops.size() + 1);
        all.add(recall);
        all.addAll(ops);
        return new Write(limits, nowNanos, stamp, touch, all, own);
    }

    @SuppressWarnings("ReferenceEquality")
    public Result applyTo(@Nullable BucketState stored) {
        if (ops.isEmpty() || !(ops.get(0) instanceof Op.Recall recall)) {
            return applyOps(stored);
        }
        BucketState replayed = recall.replay(stored, limits);
        Result result = applyOps(replayed);
        boolean mustStore =
                (result.mustStore || replayed != stored) && result.state.halfEmptyAt(limits) < recall.untilNanos();
        return new Result(result.state, mustStore, result.decisions, result.leased, result.drained);
    }

    private Result applyOps(@Nullable BucketState stored) {
        Bucket bucket = new Bucket(stored, limits, nowNanos);
        History before = bucket.history();
        OpenCalls callsBefore = bucket.calls();
        if (own != null) {
            bucket.report(own);
        }
        List<Decision> decisions = new ArrayList<>(ops.size());
        long leased = 0;
        boolean changed = false;
        boolean settled = false;
        boolean refused = false;
        for (Op op : ops) {
            if (op instanceof Op.Take take) {
                Decision decision = bucket.take(take);
                decisions.add(decision);
                refused |= decision instanceof Decision.Refused;
                changed |= touch || decision instanceof Decision.Granted;
            } else if (op instanceof Op.Lease lease) {
                leased += bucket.lease(lease.tokens(), lease.nanos());
                changed |= leased > 0;
            } else if (op instanceof Op.GiveBack giveBack && !before.mayHaveSeen(stamp)) {
                bucket.giveBack(giveBack);
                settled = true;
            } else if (op instanceof Op.Refund refund && !before.mayHaveSeen(stamp)) {
                bucket.refund(refund);
                settled = true;
            } else if (op instanceof Op.Debit debit && !before.hasSeen(stamp)) {
                bucket.debit(debit.tokens());
                settled = true;
            } else if (op instanceof Op.Add add && !before.hasSeen(stamp)) {
                bucket.add(add.spent());
                settled = true;
            } else {
                changed |= control(op, bucket);
            }
        }
        if (settled) {
            bucket.stamp(stamp);
        }
        boolean drained = refused || bucket.nanosUntilFits(ONE_AT_ONCE) > 0;
        if (!changed && !settled && !bucket.calls().equals(callsBefore)) {
            // Store only the report. A long call still has the limits that it began with, and those must not
            // replace the levels of the caller's newer plan.
            BucketState state = stored == null ? bucket.state() : stored.with(bucket.calls());
            return new Result(state, true, decisions, leased, drained);
        }
        return new Result(bucket.state(), changed || settled, decisions, leased, drained);
    }

    private static boolean control(Op op, Bucket bucket) {
        if (op instanceof Op.Raise raise) {
            bucket.raiseTo(raise.floor());
        } else if (op instanceof Op.Pause pause) {
            bucket.pauseUntil(pause.untilNanos());
        } else if (op instanceof Op.Lock lock) {
            return bucket.lock(lock);
        } else if (op instanceof Op.Reset) {
            bucket.reset();
        } else {
            return false;
        }
        return true;
    }
}
