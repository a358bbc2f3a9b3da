package dev.ratelimit.runtime.bucket;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A working copy of a bucket at one instant. One algorithm serves token bucket, queue and meter: the tokens used leak
 * at the rate, and a call passes within the burst, waits within the queue and is refused beyond it.
 *
 * <p>It belongs to one thread, and the same steps on the same state always give the same result.
 */
public final class Bucket {

    /** A lease never takes the level past this part of the burst. */
    public static final int LEASE_PERCENT = 2;

    private final Limits limits;
    private final long atNanos;
    private final Level[] levels;
    private History history;

    /** Opens a stored state, or a full bucket if there is none, and leaks it up to {@code nowNanos}. */
    public Bucket(@Nullable BucketState stored, Limits limits, long nowNanos) {
        this.limits = limits;
        this.levels = new Level[limits.size()];
        if (stored == null || stored.isExpired(nowNanos)) {
            atNanos = nowNanos;
            history = History.startingAt(nowNanos);
            empty();
        } else {
            atNanos = Math.max(stored.atNanos(), nowNanos);
            history = stored.history();
            for (int i = 0; i < levels.length; i++) {
                levels[i] = stored.levelFor(limits, i).minus(limits.get(i).leakedIn(atNanos - stored.atNanos()));
            }
        }
    }

    public BucketState state() {
        long emptyAt = Math.max(atNanos, history.pausedUntilNanos());
        for (int i = 0; i < levels.length; i++) {
            emptyAt = Math.max(emptyAt, atNanos + limits.get(i).nanosToFall(levels[i], 0));
        }
        return new BucketState(atNanos, emptyAt, levels.length == 1 ? List.of(levels[0]) : List.of(levels), history);
    }

    /** The tokens in use under the limit at {@code index}, which exceed its burst while calls wait or debt is owed. */
    Level level(int index) {
        return levels[index];
    }

    /** How long a pause still lasts. */
    long pausedNanos() {
        return Math.max(0, history.pausedUntilNanos() - atNanos);
    }

    /** How long until this take would be granted; 0 if now. */
    public long nanosUntilFits(Op.Take take) {
        long longest = pausedNanos();
        for (int i = 0; i < levels.length; i++) {
            Limit limit = limits.get(i);
            longest = Math.max(longest, limit.nanosToFall(levels[i], take.ceiling(limit) - take.cost()));
            if (limit.queues()) {
                long wait = limit.nanosToFall(levels[i], limit.burst() - take.cost());
                longest = Math.max(longest, wait - Math.min(take.maxWaitNanos(), limit.maxWaitNanos()));
            }
        }
        return longest;
    }

    public Decision take(Op.Take take) {
        long retryAfter = nanosUntilFits(take);
        if (retryAfter > 0) {
            return new Decision.Refused(limits, state(), retryAfter);
        }
        debit(take.cost());
        long wait = 0;
        for (int i = 0; i < levels.length; i++) {
            wait = Math.max(
                    wait, limits.get(i).nanosToFall(levels[i], limits.get(i).burst()));
        }
        return new Decision.Granted(limits, state(), take.cost(), wait, null);
    }

    /** Takes tokens whether or not they are there, which may leave debt. */
    public void debit(long tokens) {
        for (int i = 0; i < levels.length; i++) {
            levels[i] = levels[i].plus(tokens);
        }
    }

    /**
     * Returns tokens of a grant. Tokens leak oldest first, and only those that have not leaked come back,
     * so the bucket never ends up with more than if they had not been taken. A queue with calls waiting gets nothing
     * back, because the next call would be given a start time that one of them already holds.
     */
    public void giveBack(Op.GiveBack receipt) {
        long tokens = receipt.tokens();
        BucketState then = receipt.granted();
        long givenSince = history.givenBack() - then.history().givenBack();
        if (then.history().era() != history.era() || givenSince < 0) {
            return;
        }
        for (int i = 0; i < levels.length; i++) {
            Limit limit = limits.get(i);
            if (limit.queues() && levels[i].roundedUp() > limit.burst()) {
                continue;
            }
            Level ahead = then.levelFor(limits, i).minus(receipt.cost()).minus(givenSince);
            Level leaked = limit.leakedIn(Math.max(0, atNanos - then.atNanos()));
            Level notLeaked = Level.of(receipt.cost(), limit.periodNanos()).minus(leaked.minus(ahead));
            levels[i] = levels[i].minus(notLeaked.min(Level.of(tokens, limit.periodNanos())));
        }
        history = history.afterGivingBack(tokens);
    }

    /** As {@link #giveBack}. What stood ahead of the tokens is unknown, so they are taken to have leaked first. */
    void refund(Op.Refund refund) {
        if (history.era() <= refund.atNanos()) {
            List<Level> alone = limits.asList().stream()
                    .map(limit -> Level.of(refund.cost(), limit.periodNanos()))
                    .toList();
            BucketState then = new BucketState(refund.atNanos(), refund.atNanos(), alone, history);
            giveBack(new Op.GiveBack(then, refund.cost(), 0, refund.tokens()));
        }
    }

    /** When at most half of each burst will be in use and any pause is over. From then on, local shares are safe. */
    public static long halfEmptyAt(BucketState state, Limits limits) {
        long at = Math.max(state.atNanos(), state.history().pausedUntilNanos());
        for (int i = 0; i < limits.size(); i++) {
            Limit limit = limits.get(i);
            at = Math.max(at, state.atNanos() + limit.nanosToFall(state.levelFor(limits, i), limit.burst() / 2));
        }
        return at;
    }

    /**
     * Takes up to {@code tokens} for a node to spend within {@code nanos}, and says how many it got.
     *
     * <p>Tokens leak from the moment they are taken, so spending them later would add to a burst that has meanwhile
     * returned. To prevent that, the level first rises to what leaks in the lease's time: the leased tokens stand behind
     * that and are still in the bucket when the lease ends. Earlier receipts become void, since giving those tokens back
     * would move the leased ones forward.
     */
    public long lease(long tokens, long nanos) {
        long granted = pausedNanos() > 0 ? 0 : tokens;
        for (int i = 0; i < levels.length; i++) {
            Limit limit = limits.get(i);
            long floor = levels[i].max(limit.leakedIn(nanos)).roundedUp();
            granted = Math.min(granted, limit.burst() * LEASE_PERCENT / 100 - floor);
        }
        if (granted <= 0) {
            return 0;
        }
        for (int i = 0; i < levels.length; i++) {
            levels[i] = levels[i].max(limits.get(i).leakedIn(nanos)).plus(granted);
        }
        history = history.nextEra(atNanos);
        return granted;
    }

    /** Lifts each level to at least that of {@code other}, as it stands now. */
    public void raiseTo(BucketState other) {
        Bucket floor = new Bucket(other, limits, atNanos);
        for (int i = 0; i < levels.length; i++) {
            levels[i] = levels[i].max(floor.levels[i]);
        }
        pauseUntil(other.history().pausedUntilNanos());
    }

    /** Adds the levels of {@code other}, as they stand now. */
    void add(BucketState other) {
        Bucket more = new Bucket(other, limits, atNanos);
        for (int i = 0; i < levels.length; i++) {
            levels[i] = levels[i].plus(more.levels[i]);
        }
    }

    /** What is left in this bucket of the last so many tokens taken, as a state under other limits in the same order. */
    public BucketState newest(long tokens, Limits other) {
        Bucket newest = new Bucket(null, other, atNanos);
        for (int i = 0; i < levels.length; i++) {
            newest.levels[i] = levels[i]
                    .min(Level.of(tokens, levels[i].unit()))
                    .in(other.get(i).periodNanos());
        }
        return newest.state();
    }

    /** This bucket under other limits in the same order, with each level as large a part of its burst as here. */
    public BucketState scaledTo(Limits other) {
        Bucket scaled = new Bucket(null, other, atNanos);
        for (int i = 0; i < levels.length; i++) {
            Limit limit = other.get(i);
            scaled.levels[i] = levels[i].scaled(limit.burst(), limits.get(i).burst(), limit.periodNanos());
        }
        scaled.pauseUntil(history.pausedUntilNanos());
        return scaled.state();
    }

    public void pauseUntil(long nanos) {
        history = history.pausedUntil(Math.max(nanos, history.pausedUntilNanos()));
    }

    /** Fills the bucket and ends any pause. */
    public void reset() {
        empty();
        history = history.nextEra(atNanos).pausedUntil(0);
    }

    History history() {
        return history;
    }

    void stamp(long stamp) {
        history = history.stamped(stamp);
    }

    private void empty() {
        for (int i = 0; i < levels.length; i++) {
            levels[i] = Level.of(0, limits.get(i).periodNanos());
        }
    }
}
