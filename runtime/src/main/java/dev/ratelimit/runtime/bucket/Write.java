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
    private static final Op PROBE = new Op.Pause(0);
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

    /** A write that changes nothing, but must reach every copy of the bucket. It is a pause that is already over. */
    public static Write probe(Limits limits, long nowNanos) {
        return new Write(limits, nowNanos, 0, false, List.of(PROBE));
    }

    public boolean isProbe() {
        return ops.contains(PROBE);
    }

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
        OpenCalls callsBefore = bucket.calls();
        Progress progress = new Progress(this, bucket.history());
        if (own != null) {
            bucket.report(own);
        }
        boolean changed = false;
        for (Op op : ops) {
            changed |= op.applyTo(bucket, progress);
        }
        if (progress.settled) {
            bucket.stamp(stamp);
        }
        boolean drained = progress.refused || bucket.nanosUntilFits(ONE_AT_ONCE) > 0;
        if (!changed && (progress.paused || !bucket.calls().equals(callsBefore))) {
            // Store only the report and the pause. Their sender may not know the caller's plan, and its limits must not
            // replace the levels of that plan.
            BucketState state = stored == null || (progress.paused && stored.refilledAtNanos() < nowNanos)
                    ? bucket.state()
                    : stored.with(bucket.calls()).withPauseOf(bucket.history());
            return new Result(state, true, progress.decisions, progress.leased, drained);
        }
        return new Result(bucket.state(), changed, progress.decisions, progress.leased, drained);
    }

    /** What the operations of a write have done so far. Each method says whether the bucket's counts must be stored. */
    public static final class Progress {

        private final Write write;
        private final History before;
        private final List<Decision> decisions;
        private long leased;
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
