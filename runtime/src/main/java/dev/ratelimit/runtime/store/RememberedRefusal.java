package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Bucket;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Charge;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.Level;
import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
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
 */
record RememberedRefusal(BucketState state, long holdNanos, long trustedUntilNanos) {

    static final long TRUSTED_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final long MAX_HOLD_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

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
        return new RememberedRefusal(state, hold, write.nowNanos() + TRUSTED_NANOS);
    }

    @Nullable
    Answer refuse(Limits limits, Charge charge, long nowNanos) {
        if (nowNanos > trustedUntilNanos) {
            return null;
        }
        long fitsIn = new Bucket(state, limits, state.atNanos()).nanosUntilFits(charge);
        long wait = state.atNanos() + fitsIn + holdNanos - Math.max(nowNanos, state.atNanos());
        return fitsIn == 0 || wait <= 0
                ? null
                : new Answer(new Decision.Refused(state, wait), limits, Answer.Source.BUCKET);
    }
}
