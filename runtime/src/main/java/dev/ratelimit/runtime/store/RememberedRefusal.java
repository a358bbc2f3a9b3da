package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.bucket.Write;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The state of a bucket when it last refused. Other nodes can only have added to it, so a charge that this state
 * refuses would be refused by the bucket too, whatever its cost or plan. Only a reset or a give-back elsewhere proves it
 * wrong, and so it is trusted for half a second.
 *
 * @param holdNanos how long to go on refusing after tokens have returned
 * @param usual the arithmetic for the charge that was refused, which a flood repeats
 */
record RememberedRefusal(BucketState state, long holdNanos, long trustedUntilNanos, Usual usual) {

    static final long TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long MAX_HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    record Usual(Limits limits, Charge charge, BucketState state, long fitsInNanos) {
        Usual(Limits limits, Charge charge, BucketState state) {
            this(limits, charge, state, new Bucket(state, limits, state.atNanos()).nanosUntilFits(charge));
        }

        boolean isFor(Limits otherLimits, Charge otherCharge) {
            return limits.equals(otherLimits) && charge.equals(otherCharge);
        }
    }

    /**
     * A global refusal is held for a random extra time, or the node nearest the bucket would win every token as it
     * returns. The hold is short enough that the bucket cannot overflow meanwhile.
     */
    static RememberedRefusal of(BucketKey key, Write write, Charge refused, BucketState state, RandomGenerator random) {
        long longest = key.isGlobal() ? MAX_HOLD_NANOS : 0;
        for (int i = 0; i < write.limits().size() && longest > 0; i++) {
            Limit limit = write.limits().get(i);
            long room = limit.burst() + (refused.maxWaitNanos() == Limit.FOREVER ? limit.queue() : 0);
            longest = Math.min(longest, limit.nanosToFall(Level.of(room, limit.periodNanos()), refused.cost()) / 2);
        }
        long hold = longest == 0 ? 0 : random.nextLong(longest);
        Usual usual = new Usual(write.limits(), refused, state);
        return new RememberedRefusal(state, hold, write.nowNanos() + TRUSTED_NANOS, usual);
    }

    /**
     * Counts the usual takes of a write that is leaving. Either they get the tokens that have returned or another node
     * has, so the flood behind them need not wait to hear which.
     */
    RememberedRefusal expecting(Write write) {
        Bucket bucket = new Bucket(usual.state, usual.limits, write.nowNanos());
        for (Op op : write.ops()) {
            if (op instanceof Op.Take take && usual.isFor(write.limits(), take.charge())) {
                bucket.take(usual.charge);
            }
        }
        return new RememberedRefusal(
                state, holdNanos, trustedUntilNanos, new Usual(usual.limits, usual.charge, bucket.state()));
    }

    @Nullable
    Answer refuse(Limits limits, Charge charge, long nowNanos) {
        if (nowNanos > trustedUntilNanos) {
            return null;
        }
        Usual known = usual.isFor(limits, charge) ? usual : new Usual(limits, charge, state);
        long at = known.state.atNanos();
        long wait = at + known.fitsInNanos + holdNanos - Math.max(nowNanos, at);
        return known.fitsInNanos == 0 || wait <= 0
                ? null
                : new Answer(new Decision.Refused(known.state, wait), limits, Answer.Source.BUCKET);
    }
}
