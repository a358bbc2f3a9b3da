package dev.ratelimit.runtime.store.node;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The state of a bucket when it last refused. Other nodes can only have added to it, so a take that this state
 * refuses would be refused by the bucket too, whatever its cost or plan. Only a reset or a give-back elsewhere proves it
 * wrong, and so it is trusted for half a second. While calls are in progress it is trusted only for a moment, since any may end.
 *
 * @param holdNanos how long to go on refusing after tokens have returned
 * @param usual the arithmetic for the take that was refused, which a flood repeats
 */
record RememberedRefusal(BucketState state, long holdNanos, long trustedUntilNanos, Usual usual) {

    static final long TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long TRUSTED_WITH_OPEN_CALLS_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    record Usual(Limits limits, Op.Take take, BucketState state, long fitsInNanos) {
        Usual(Limits limits, Op.Take take, BucketState state) {
            this(limits, take, state, new Bucket(state, limits, state.atNanos()).nanosUntilFits(take));
        }

        boolean isFor(Limits otherLimits, Op.Take otherTake) {
            return limits.equals(otherLimits) && take.equals(otherTake);
        }
    }

    /**
     * A global refusal is held for a random extra time, or the node nearest the bucket would win every token as it
     * returns. The hold is short enough that the bucket cannot overflow meanwhile.
     */
    static RememberedRefusal of(
            BucketKey key, Write write, Op.Take refused, BucketState state, RandomGenerator random) {
        long longest = key.isGlobal() && !write.limits().hasConcurrency()
                ? Math.min(MAX_HOLD_NANOS, write.limits().nanosUntilOverflow(refused) / 2)
                : 0;
        long hold = longest == 0 ? 0 : random.nextLong(longest);
        Usual usual = new Usual(write.limits(), refused, state);
        long trusted = state.calls().reports().isEmpty() ? TRUSTED_NANOS : TRUSTED_WITH_OPEN_CALLS_NANOS;
        return new RememberedRefusal(state, hold, write.nowNanos() + trusted, usual);
    }

    /**
     * Counts the usual takes of a write that is leaving. Either they get the tokens that have returned or another node
     * has, so the flood behind them need not wait to hear which. They count as calls in progress, whose tokens may come back.
     */
    RememberedRefusal expecting(Write write) {
        Bucket bucket = new Bucket(usual.state, usual.limits, write.nowNanos());
        if (write.own() != null) {
            bucket.report(write.own());
        }
        for (Op op : write.ops()) {
            if (op instanceof Op.Take take && usual.isFor(write.limits(), take)) {
                bucket.take(usual.take);
            }
        }
        return new RememberedRefusal(
                state, holdNanos, trustedUntilNanos, new Usual(usual.limits, usual.take, bucket.state()));
    }

    Decision.@Nullable Refused refuse(Limits limits, Op.Take take, long nowNanos) {
        if (nowNanos > trustedUntilNanos) {
            return null;
        }
        Usual known = usual.isFor(limits, take) ? usual : new Usual(limits, take, state);
        long at = known.state.atNanos();
        long wait = at + known.fitsInNanos + holdNanos - Math.max(nowNanos, at);
        return known.fitsInNanos == 0 || wait <= 0 ? null : new Decision.Refused(limits, known.state, wait);
    }
}
