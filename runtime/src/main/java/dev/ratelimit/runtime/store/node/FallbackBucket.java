package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.EpochCounts;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.OpenCalls;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.Backend;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.time.Clock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This node's part of one bucket during an outage, and the tokens that the store has not yet been told of. The {@link NodeBucket}'s
 * monitor guards it. Its grants may be settled after the node has forgotten it, so settling takes that monitor itself.
 */
final class FallbackBucket implements Decision.Issuer {

    /** Time for the other nodes to notice that the store is back, and to tell it what they spent. */
    private static final long OTHERS_REPORT_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private static final long NEVER = Long.MIN_VALUE;

    private final NodeBucket here;
    private final Clock clock;
    private BucketRef bucket;
    private Limits limits;
    private BucketState state;
    private long unreported;

    /** Of the tokens that are unreported. */
    private long epoch;

    private long capsUntilNanos = NEVER;

    /** It starts as full as the bucket was when it was last seen. */
    FallbackBucket(NodeBucket here, BucketRef bucket, int nodes, @Nullable BucketState lastSeen, Clock clock) {
        this.here = here;
        this.clock = clock;
        this.bucket = bucket;
        this.limits = bucket.limits().part(1, nodes);
        this.epoch = newEpoch();
        this.state = lastSeen == null
                ? new Bucket(null, limits, clock.nanos()).state()
                : new Bucket(lastSeen, bucket.limits(), clock.nanos()).scaledTo(limits);
    }

    Decision take(BucketRef asked, int nodes, Op.Take take, OpenCalls.Report own) {
        if (haveOtherQuotas(asked.limits(), bucket.limits())) {
            oweUnreported();
        }
        bucket = asked;
        limits = asked.limits().part(1, nodes);
        Bucket part = new Bucket(state, limits, own.atNanos());
        part.report(own);
        Decision decision = part.take(fitting(take));
        if (!(decision instanceof Decision.Granted granted)) {
            capsUntilNanos = own.atNanos() + OTHERS_REPORT_NANOS;
            return decision;
        }
        part.debit(take.cost() - granted.cost());
        state = take.cost() == granted.cost() ? granted.state() : part.state();
        unreported = Math.min(Limit.FOREVER, unreported + take.cost());
        return new Decision.Granted(limits, state, take.cost(), granted.waitNanos(), this, granted.held());
    }

    private static boolean haveOtherQuotas(Limits one, Limits other) {
        return (one.hasQuota() || other.hasQuota()) && !(one.hasQuotaUnitsOf(other) && other.hasQuotaUnitsOf(one));
    }

    /** Returns the state afterwards. */
    BucketState lock(Op.Lock lock, OpenCalls.Report own) {
        Bucket part = new Bucket(state, limits, own.atNanos());
        part.report(own);
        part.lock(lock);
        state = part.state();
        return state;
    }

    /** A cost that fits the bucket but not this part passes when the part is unused, and leaves debt. */
    private Op.Take fitting(Op.Take take) {
        if (limits.canEverFit(take.cost(), take.maxWaitNanos())
                || bucket.limits().exceedsQuota(take.cost())) {
            return take;
        }
        return new Op.Take(Math.min(take.cost(), limits.smallestBurst()), take.maxWaitNanos(), 0, take.holds());
    }

    /** Tokens that the store has been told of do not come back. */
    @Override
    public @Nullable Op giveBack(Op.GiveBack giveBack) {
        settle(part -> part.giveBack(giveBack), -giveBack.tokens());
        return null;
    }

    /** Once the node has forgotten this part, debt is left to the store. */
    @Override
    public @Nullable Op debit(Op.Debit debit) {
        return settle(part -> part.debit(debit.tokens(), debit.chargedAtNanos()), debit.tokens()) ? null : debit;
    }

    private boolean settle(Consumer<Bucket> settlement, long tokens) {
        synchronized (here) {
            Bucket part = new Bucket(state, limits, clock.nanos());
            settlement.accept(part);
            state = part.state();
            unreported = Math.max(0, Math.min(Limit.FOREVER, unreported + tokens));
            return equals(here.fallback);
        }
    }

    /**
     * If it has just refused a call, the bucket is in demand, and the other nodes are likely to have spent from it too. Until they have
     * told the store, that has more tokens than it should. So this part still caps the node for a moment. Null if the call may go to the store.
     */
    Decision.@Nullable Refused capAfterOutage(Op.Take take, long nowNanos) {
        if (nowNanos >= capsUntilNanos) {
            return null;
        }
        // The store has the slots again.
        Op.Take tokens = new Op.Take(take.cost(), take.maxWaitNanos(), take.reservedPercent());
        Decision decision = new Bucket(state, limits, nowNanos).take(fitting(tokens));
        state = decision.state();
        return decision instanceof Decision.Refused refused && !refused.isOnlyForOpenCalls(tokens, nowNanos)
                ? refused
                : null;
    }

    /** Makes the next write deliver the report, under the limits with which it was spent. */
    void oweUnreported() {
        Op.Add spent = report();
        if (spent != null) {
            here.writes().owe(new PendingOp(bucket, spent, clock.nanos()));
        }
    }

    /** What has been spent since the last report, which the caller must now deliver; null if nothing. */
    private Op.@Nullable Add report() {
        Op.Add spent = unreported(clock.nanos());
        if (spent != null) {
            unreported = 0;
            epoch = newEpoch();
        }
        return spent;
    }

    /** The same without reporting it. It is equal for as long as nothing is spent. */
    Op.@Nullable Add unreported() {
        return unreported(state.atNanos());
    }

    private Op.@Nullable Add unreported(long atNanos) {
        return unreported == 0
                ? null
                : new Op.Add(new Bucket(state, limits, atNanos).newest(unreported, bucket.limits()), epoch);
    }

    boolean hasUnreportedQuota() {
        return unreported > 0 && bucket.limits().hasQuota();
    }

    private long newEpoch() {
        return EpochCounts.newEpoch(clock.nanos() + clock.wallOffsetNanos());
    }

    /** The whole bucket with this part's lockout and with what has not been reported, which this does not report. */
    BucketState addedTo(@Nullable BucketState whole) {
        long now = clock.nanos();
        List<Op> ops = List.of(
                new Op.Add(new Bucket(state, limits, now).newest(unreported, bucket.limits()), 0),
                new Op.Lock(state.history().pausedUntilNanos(), false));
        return new Write(bucket.limits(), now, now, false, ops).applyTo(whole).state();
    }

    boolean isReported(long nowNanos) {
        return unreported == 0 && nowNanos >= capsUntilNanos;
    }

    boolean hasRefused() {
        return capsUntilNanos != NEVER;
    }

    /** It is kept for a while when it is full, for the debts of the calls that it has admitted. */
    boolean hasLongRefilled(long nowNanos) {
        return state.isExpired(nowNanos - Backend.KEPT_WHEN_FULL.toNanos());
    }

    BucketRef bucket() {
        return bucket;
    }
}
