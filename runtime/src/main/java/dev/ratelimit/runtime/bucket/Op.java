package dev.ratelimit.runtime.bucket;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One operation of a {@link Write}. Most stand for the method of {@link Bucket} with their name. */
public sealed interface Op {

    /**
     * The order of operations in a write. Its report already leaves out every call that ends in it, so a lock or a take ahead
     * of a give-back would count that call as failed. A take ahead of a lock would not hear of the lockout.
     */
    enum Phase {
        SETTLEMENT,
        OTHER,
        TAKE
    }

    /** What a node must forget of a bucket when it sends the operation. */
    enum Outdates {
        NOTHING,
        REFUSALS,
        REFUSALS_AND_LEASES
    }

    /** Says whether the bucket's counts must be stored. */
    boolean applyTo(Bucket bucket, Write.Progress write);

    default Phase phase() {
        return Phase.OTHER;
    }

    default Outdates outdates() {
        return Outdates.NOTHING;
    }

    /** Corrects what was taken earlier. It counts once, however often its write is applied. */
    sealed interface Settlement extends Op {

        /** The one that changes what a grant took by {@code difference}. Null if the grant's issuer has done that itself. */
        static @Nullable Op of(Decision.Granted grant, long difference) {
            Decision.Issuer issuer = grant.issuer();
            if (difference >= 0) {
                Debit debit = new Debit(difference, grant.state().atNanos());
                return issuer == null ? debit : issuer.debit(debit);
            }
            GiveBack giveBack = new GiveBack(grant.state(), grant.cost(), grant.waitNanos(), -difference);
            return issuer == null ? giveBack : issuer.giveBack(giveBack);
        }

        @Override
        default Phase phase() {
            return Phase.SETTLEMENT;
        }
    }

    /**
     * What a call asks of a bucket.
     *
     * @param maxWaitNanos the longest it will wait in a queue; 0 makes any bucket a token bucket
     * @param reservedPercent the part of the bucket that is kept from this call
     * @param holds what the call holds of the bucket until it ends
     */
    record Take(long cost, long maxWaitNanos, int reservedPercent, InProgress holds) implements Op {
        /** For a call whose turn in a queue has come. It has its tokens, and only a pause from code stops it. */
        public static final Take SLOT_ALONE = new Take(0, 0, 0, InProgress.ONE_SLOT);

        public Take(long cost, long maxWaitNanos, int reservedPercent) {
            this(cost, maxWaitNanos, reservedPercent, InProgress.NONE);
        }

        public static Take of(long cost) {
            return new Take(cost, Limit.FOREVER, 0);
        }

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.decided(bucket.take(this));
        }

        @Override
        public Phase phase() {
            return Phase.TAKE;
        }

        /** The highest level that this call may leave behind. */
        long ceiling(Limit limit) {
            long capacity = limit.burst() + limit.queue();
            if (reservedPercent == 0) {
                return capacity;
            }
            return Math.min(capacity, Math.max(cost, capacity - capacity * reservedPercent / 100));
        }
    }

    /**
     * Changes no count: it is there for the state that comes back. The end of a period is stored once it has been seen, because
     * a new renewal date must not reopen a period that may have been invoiced.
     */
    record Read() implements Op {
        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return bucket.hasEndedPeriod();
        }
    }

    /** Returns {@code tokens} of the {@link Decision.Granted} that had this state, cost and wait. */
    record GiveBack(BucketState granted, long cost, long waitNanos, long tokens) implements Settlement {

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.atMostOnce(() -> bucket.giveBack(this));
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS;
        }
    }

    /** @param chargedAtNanos says in which period a quota counts it */
    record Debit(long tokens, long chargedAtNanos) implements Settlement {
        /** In the period that is running. */
        public Debit(long tokens) {
            this(tokens, Limit.FOREVER);
        }

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.atLeastOnce(() -> bucket.debit(tokens, chargedAtNanos));
        }
    }

    /** Returns tokens to the quotas. The rates stay charged. */
    record QuotaRefund(long tokens, long chargedAtNanos) implements Settlement {
        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.atMostOnce(() -> bucket.giveBackToQuotas(tokens, chargedAtNanos));
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS;
        }
    }

    record Grant(QuotaMarks.Mark grant) implements Op {
        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return bucket.grant(grant);
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS;
        }
    }

    /** Claims the right to announce those thresholds that a quota has reached. */
    record Announce(List<Integer> percents, long madeBy) implements Op {
        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return bucket.announce(this);
        }

        /** A remembered refusal would go on showing them as new. */
        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS;
        }
    }

    record Lease(long tokens, long nanos) implements Op {

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.leased(bucket.lease(tokens, nanos));
        }
    }

    /**
     * Charges what a node admitted by itself during an outage, and has not leaked since.
     *
     * @param epoch lets a quota count it once, even across restarts; 0 for none. See {@link EpochCounts}
     */
    record Add(BucketState spent, long epoch) implements Settlement {

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.atLeastOnce(() -> bucket.add(this));
        }
    }

    record Pause(long untilNanos) implements Op {

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            write.paused(true);
            return bucket.pauseUntil(untilNanos);
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS_AND_LEASES;
        }
    }

    /**
     * Starts a lockout, which is a pause, unless one is running.
     *
     * @param onlyIfEmpty whether the bucket must have no token left, even if all undecided ones came back
     * @param label see {@link Extras#lockoutLabel}
     */
    record Lock(long untilNanos, boolean onlyIfEmpty, String label) implements Op {
        public Lock(long untilNanos, boolean onlyIfEmpty) {
            this(untilNanos, onlyIfEmpty, "");
        }

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.paused(bucket.lock(this));
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS_AND_LEASES;
        }
    }

    record Reset() implements Op {

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            bucket.reset();
            return true;
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS_AND_LEASES;
        }
    }

    record Unlock() implements Op {
        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            bucket.unlock();
            return true;
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS_AND_LEASES;
        }
    }

    /** Tokens that a node took from its local share. */
    record Use(long atNanos, long tokens) {}

    /**
     * Says that no node uses its local share before {@code untilNanos}, and what all have used so far. It stands first in
     * a write, which then has no effect unless it leaves a bucket that is half empty by that time.
     *
     * @param uses oldest first
     */
    record Recall(long untilNanos, List<Use> uses) implements Op {
        /** The write has replayed the uses before it opens the bucket. */
        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return false;
        }

        /** The bucket after these uses. Those from before its own time are in it already, since every write recalls first. */
        public @Nullable BucketState replay(@Nullable BucketState stored, Limits limits) {
            BucketState state = stored;
            for (Use use : uses) {
                if (stored == null || use.atNanos > stored.atNanos()) {
                    Bucket bucket = new Bucket(state, limits, use.atNanos);
                    bucket.debit(use.tokens);
                    state = bucket.state();
                }
            }
            return state;
        }
    }

    /** Returns {@code tokens} of the {@link Use} at that time, which a {@link Recall} has charged and which still has this cost. */
    record GiveBackUse(long atNanos, long cost, long tokens) implements Settlement {

        @Override
        public boolean applyTo(Bucket bucket, Write.Progress write) {
            return write.atMostOnce(() -> bucket.giveBack(this));
        }

        @Override
        public Outdates outdates() {
            return Outdates.REFUSALS_AND_LEASES;
        }
    }
}
