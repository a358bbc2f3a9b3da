package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Operations to apply to one bucket, atomically. A write carries its limits and its time, so it gives the same result
 * wherever it runs: on each copy of the bucket, and again on the sender, which needs only the state that the write met
 * to know every answer. Applied twice, it may take tokens of a fast bucket twice. Everything else counts once.
 *
 * @param stamp tells this write from others: it rises with time, and no node uses one twice
 * @param touch whether to store the state even if nothing changed, so that a bucket that refuses counts as in use
 * @param own what the sender's calls hold of the bucket before this write; null if it has nothing to say of them. It also names
 *     the sender, so a write that {@link #lasts} always has it
 * @param quotaGroup for a quota count that begins with this write; see {@link Extras}
 * @param epoch in which quotas count it, or 0 in a store that has only one copy of a bucket; see {@link EpochCounts}
 */
public record Write(
        Limits limits,
        long nowNanos,
        long stamp,
        boolean touch,
        List<Op> ops,
        OpenCalls.@Nullable Report own,
        int quotaGroup,
        long epoch) {
    private static final Op PROBE = new Op.Pause(0);
    private static final Op.Take ONE_AT_ONCE = new Op.Take(1, 0, 0, InProgress.ONE_SLOT);

    public Write(Limits limits, long nowNanos, long stamp, boolean touch, List<Op> ops) {
        this(limits, nowNanos, stamp, touch, ops, null);
    }

    public Write(
            Limits limits, long nowNanos, long stamp, boolean touch, List<Op> ops, OpenCalls.@Nullable Report own) {
        this(limits, nowNanos, stamp, touch, ops, own, Extras.NO_GROUP, 0);
    }

    /**
     * What a write did.
     *
     * @param state the bucket afterwards, whose time may be earlier than the write's
     * @param mustStore false if the stored state may stay as it is
     * @param decisions one for each {@link Op.Take}, in order
     * @param leased the tokens that an {@link Op.Lease} got
     * @param drained whether it refused a call, left over half of a burst in use, or the next call could not start at once
     */
    public record Result(
            BucketState state, boolean mustStore, List<Decision> decisions, long leased, boolean drained) {}

    /** A write that changes nothing, but must reach every copy of the bucket. It is a pause that is already over. */
    public static Write probe(Limits limits, long nowNanos) {
        return new Write(limits, nowNanos, 0, false, List.of(PROBE));
    }

    /** This saved write of additions, refunds and lockouts, in the time of a later run. */
    public Write restored(long shiftNanos, long wallOffsetNanos) {
        List<Op> shifted = ops.stream().map(op -> shifted(op, shiftNanos)).toList();
        Limits now = limits.hasQuota()
                ? limits.onCalendar(new WallTime(limits.quotas().get(0).time().zone(), wallOffsetNanos))
                : limits;
        return new Write(now, nowNanos, stamp, touch, shifted, own, quotaGroup, epoch);
    }

    private static Op shifted(Op op, long nanos) {
        if (op instanceof Op.Lock lock) {
            return new Op.Lock(lock.untilNanos() + nanos, lock.onlyIfEmpty(), lock.label());
        }
        if (op instanceof Op.QuotaRefund refund) {
            return new Op.QuotaRefund(refund.tokens(), refund.chargedAtNanos() + nanos);
        }
        return op instanceof Op.Add add ? new Op.Add(add.spent().restored(nanos, 0), add.epoch()) : op;
    }

    /** Whether it must name its sender and its epoch. */
    public static boolean lasts(Limits limits, List<Op> ops) {
        return limits.isSlow() || ops.contains(new Op.Reset()) || hasLabel(ops);
    }

    public static boolean hasLabel(List<Op> ops) {
        for (Op op : ops) {
            if (op instanceof Op.Lock lock && !lock.label().isEmpty()) {
                return true;
            }
        }
        return false;
    }

    public Write inEpoch(long newEpoch) {
        return new Write(limits, nowNanos, stamp, touch, ops, own, quotaGroup, newEpoch);
    }

    /** The end of the longest pause from code; 0 if there is none. */
    public long pausesUntil() {
        long until = 0;
        for (Op op : ops) {
            until = op instanceof Op.Pause pause ? Math.max(until, pause.untilNanos()) : until;
        }
        return until;
    }

    public boolean mayLeaveDebt() {
        return ops.stream().anyMatch(op -> op instanceof Op.Debit || op instanceof Op.Add);
    }

    public boolean isProbe() {
        return ops.contains(PROBE);
    }

    /** This write, to be made only under that recall. */
    public Write after(Op.Recall recall) {
        List<Op> all = new ArrayList<>(ops.size() + 1);
        all.add(recall);
        all.addAll(ops);
        return new Write(limits, nowNanos, stamp, touch, all, own, quotaGroup, epoch);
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
        OpenCalls callsBefore = bucket.calls();
        Progress progress = new Progress(this, bucket.history());
        if (own != null) {
            bucket.report(own);
        }
        if (limits.hasQuota()) {
            bucket.joinQuotaGroup(quotaGroup);
        }
        int taker = takerToNote();
        if (taker != 0) {
            bucket.undoTakes(taker, stamp);
        }
        boolean changed = false;
        for (Op op : ops) {
            changed |= op.applyTo(bucket, progress);
        }
        if (progress.settled) {
            bucket.stamp(stamp);
        }
        if (taker != 0) {
            bucket.noteTakes(taker, stamp, progress.taken);
        }
        BucketState after = bucket.state().written(epoch, stored);
        boolean drained = progress.refused || after.isOverHalfUsed(limits) || bucket.nanosUntilFits(ONE_AT_ONCE) > 0;
        if (!changed && (progress.paused || !bucket.calls().equals(callsBefore))) {
            // Store only the report and the pause. Their sender may not know the caller's plan, and its limits must not
            // replace the levels of that plan.
            BucketState state = stored == null || (progress.paused && stored.refilledAtNanos() < nowNanos)
                    ? beforeUnreportedUses(after, stored)
                    : stored.with(bucket.calls()).withPauseOf(after);
            return new Result(state, true, progress.decisions, progress.leased, drained);
        }
        return new Result(after, changed, progress.decisions, progress.leased, drained);
    }

    /** The caller's plan may have local shares although these limits have none. A recall skips the uses before a state's time. */
    private BucketState beforeUnreportedUses(BucketState full, @Nullable BucketState stored) {
        if (limits.canHaveShares() || !full.history().pausedByCode()) {
            return full;
        }
        return full.fullSince(stored != null ? stored.atNanos() : nowNanos - ShareTerms.LONGEST_MEMORY_NANOS);
    }

    /** The sender, if this write takes from a slow bucket that several nodes use; otherwise 0. */
    private int takerToNote() {
        return own != null && limits.isSlow() && ops.stream().anyMatch(Op.Take.class::isInstance)
                ? Long.hashCode(own.node())
                : 0;
    }

    /** What the operations of a write have done so far. Each method says whether the bucket's counts must be stored. */
    public static final class Progress {

        private final Write write;
        private final History before;
        private final List<Decision> decisions;
        private long leased;
        private long taken;
        private boolean settled;
        private boolean refused;
        private boolean paused;

        private Progress(Write write, History before) {
            this.write = write;
            this.before = before;
            this.decisions = new ArrayList<>(write.ops.size());
        }

        boolean decided(Decision decision) {
            decisions.add(decision);
            taken += decision instanceof Decision.Granted granted ? granted.cost() : 0;
            refused |= decision instanceof Decision.Refused;
            return write.touch || decision instanceof Decision.Granted;
        }

        boolean paused(boolean begun) {
            paused |= begun;
            return false;
        }

        boolean leased(long tokens) {
            leased += tokens;
            return tokens > 0;
        }

        /** For a settlement that frees tokens. It is skipped if the bucket cannot tell whether it has had this write. */
        boolean atMostOnce(Runnable settlement) {
            return !before.mayHaveSeen(write.stamp) && settle(settlement);
        }

        /** For a settlement that takes tokens. It is skipped only if the bucket knows that it has had this write. */
        boolean atLeastOnce(Runnable settlement) {
            return !before.hasSeen(write.stamp) && settle(settlement);
        }

        private boolean settle(Runnable settlement) {
            settlement.run();
            settled = true;
            return true;
        }
    }
}
