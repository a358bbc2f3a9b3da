package dev.ratelimit.runtime.bucket;

import dev.ratelimit.Refusal;
import org.jspecify.annotations.Nullable;

/** One bucket's answer to an {@link Op.Take}. A take that can never fit is told apart first, by {@link Limits#canEverFit}. */
public sealed interface Decision {
    /** The limits that it was made under. While the store has failed or nodes are missing, they are not the bucket's own. */
    Limits limits();

    /** The bucket after the decision. */
    BucketState state();

    /**
     * The tokens are taken. This is also the receipt that settling them needs.
     *
     * @param waitNanos how long after the state's time the call may start
     * @param issuer null if the stored bucket itself granted them
     * @param held what the call now holds, and has to end
     */
    record Granted(
            Limits limits,
            BucketState state,
            long cost,
            long waitNanos,
            @Nullable Issuer issuer,
            InProgress held) implements Decision {
        public Granted(Limits limits, BucketState state, long cost, long waitNanos, @Nullable Issuer issuer) {
            this(limits, state, cost, waitNanos, issuer, InProgress.NONE);
        }

        public long startNanos() {
            return state.atNanos() + waitNanos;
        }

        /** How much of the bucket's first rate was in use when the call came, from 0 to 1. It is 0 if there is no rate. */
        public double partInUseBefore() {
            if (limits.rateCount() == 0) {
                return 0;
            }
            RateLimit rate = limits.rate(0);
            return (double) Math.max(0, state.levels().get(0).whole() - cost) / (double) (rate.burst() + rate.queue());
        }

        /** This turn in a queue, moved by the pauses that the bucket has had since. */
        public Granted afterPausesOf(BucketState later) {
            long total = later.extras().pausedNanos();
            long longer = later.history().era() == state.history().era()
                    ? total - state.extras().pausedNanos()
                    : 0;
            return longer <= 0
                    ? this
                    : new Granted(
                            limits,
                            state.with(state.quotas(), state.extras().withPausedNanos(total)),
                            cost,
                            waitNanos + longer,
                            issuer,
                            held);
        }

        public Granted issuedBy(Issuer other) {
            return new Granted(limits, state, cost, waitNanos, other, held);
        }
    }

    /** Nothing is taken. The same take fits after {@code retryAfterNanos}, unless others come first. */
    record Refused(Limits limits, BucketState state, long retryAfterNanos) implements Decision {
        /** What refused the take. Of several limits, it is the one that refuses for the longest. */
        public Refusal.Kind kind(Op.Take take, long nowNanos) {
            if (state.pausedNanos(nowNanos) > 0) {
                return state.history().pausedByCode() ? Refusal.Kind.PAUSE : Refusal.Kind.LOCKOUT;
            }
            if (limits.hasOnlyRates() && take.reservedPercent() == 0) {
                return Refusal.Kind.RATE;
            }
            // A later time could find the tokens back, and so blame the wrong limit.
            Bucket bucket = new Bucket(state, limits, nowNanos);
            bucket = bucket.nanosUntilFits(take) > 0 ? bucket : new Bucket(state, limits, state.atNanos());
            Op.Take unreserved = new Op.Take(take.cost(), take.maxWaitNanos(), 0);
            long wait = bucket.nanosUntilTokens(unreserved, 0);
            if (wait > 0) {
                return bucket.nanosUntilQuotas(unreserved, 0) == wait ? Refusal.Kind.QUOTA : Refusal.Kind.RATE;
            }
            if (bucket.nanosUntilTokens(take, 0) > 0) {
                return Refusal.Kind.FAIR_USE;
            }
            return limits.hasConcurrency() ? Refusal.Kind.CONCURRENCY : Refusal.Kind.RATE;
        }

        /** Whether the take would fit if the calls in progress all ended well. */
        public boolean isOnlyForOpenCalls(Op.Take take, long nowNanos) {
            return !state.calls().reports().isEmpty() && new Bucket(state, limits, nowNanos).fitsOnceCallsEnd(take);
        }

        /** Whether the take has its tokens, and lacks only a slot. */
        public boolean isOnlyForSlot(Op.Take take, long nowNanos) {
            return limits.hasConcurrency() && new Bucket(state, limits, nowNanos).nanosUntilTokens(take, 0) == 0;
        }
    }

    /**
     * Something that grants tokens in the stored bucket's place, such as a lease, and so has to settle them. Each method
     * returns what is left for the stored bucket to do, if anything.
     */
    interface Issuer {

        @Nullable
        Op giveBack(Op.GiveBack giveBack);

        @Nullable
        Op debit(Op.Debit debit);
    }
}
