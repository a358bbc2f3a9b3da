package dev.ratelimit.runtime.bucket;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A working copy of a bucket at one instant. One algorithm serves token bucket, queue and meter: the tokens used leak
 * at the rate, and a call passes within the burst, waits within the queue and is refused beyond it.
 * Calendar quotas and calls in progress are counted beside the rates, in {@link QuotaCounts} and {@link OpenCalls}.
 *
 * <p>It belongs to one thread, and the same steps on the same state always give the same result.
 */
public final class Bucket {

    private final Limits limits;
    private final long atNanos;
    private final Level[] levels;
    private boolean endedPeriod;

    private History history;
    private QuotaCounts quotas = QuotaCounts.NONE;
    private OpenCalls calls = OpenCalls.NONE;
    private Extras extras = Extras.NONE;
    private OpenCalls.@Nullable Undecided undecided;

    /** The report of the node that sent the write. Each grant adds to it. */
    private OpenCalls.@Nullable Report own;

    /** Opens a stored state, or a full bucket if there is none, and leaks it up to {@code nowNanos}. */
    public Bucket(@Nullable BucketState stored, Limits limits, long nowNanos) {
        this.limits = limits;
        this.levels = new Level[limits.rateCount()];
        if (stored == null || stored.isExpired(nowNanos)) {
            atNanos = nowNanos;
            history = History.startingAt(nowNanos);
            empty();
        } else {
            atNanos = Math.max(stored.atNanos(), nowNanos);
            history = stored.history();
            quotas = stored.quotas();
            for (int i = 0; i < limits.quotas().size(); i++) {
                quotas = quotas.renewedAs(limits.quotas().get(i), stored.atNanos());
                endedPeriod |= quotas.endedBetween(limits.quotas().get(i), stored.atNanos(), atNanos);
            }
            quotas = quotas.withoutPast(atNanos);
            calls = stored.calls().withoutLapsed(atNanos);

            if (stored.refilledAtNanos() < nowNanos) {
                empty();
            } else {
                for (int i = 0; i < levels.length; i++) {
                    levels[i] = stored.levelFor(limits, i).minus(limits.rate(i).leakedIn(atNanos - stored.atNanos()));
                }
            }
            extras = stored.extras().withoutPast(atNanos);
            extras = pausedNanos() > 0 ? extras : extras.withLockoutLabel("");
            if (!extras.dropped().isEmpty() || !stored.hasLevelsOf(limits)) {
                followChangedLimits(stored);
            }
            if (heldNanos() > 0) {
                // Under a pause from code that did not know of the queue, calls would else all get the turn at its end.
                for (int i = 0; i < levels.length; i++) {
                    levels[i] = limits.rate(i).queues()
                            ? levels[i].max(limits.rate(i).leakedIn(heldNanos()))
                            : levels[i];
                }
            }
            undecided = calls.undecided();
            if (undecided != null && levels.length > 0) {
                undecided = undecided.at(calls.total().undecided(), highestLevel());
            }
        }
    }

    /** Puts aside the levels of periods that the limits no longer have, and takes up those of periods that they have again. */
    private void followChangedLimits(BucketState stored) {
        List<Extras.DroppedLevel> dropped = new ArrayList<>(extras.dropped());
        for (Level level : stored.levels()) {
            if (level.roundedUp() > 0
                    && stored.refilledAtNanos() > atNanos
                    && limits.rates().stream().noneMatch(rate -> rate.periodNanos() == level.unit())) {
                dropped.add(new Extras.DroppedLevel(level, stored.atNanos(), stored.refilledAtNanos()));
            }
        }
        for (int i = 0; i < levels.length; i++) {
            for (Iterator<Extras.DroppedLevel> all = dropped.iterator(); all.hasNext(); ) {
                Extras.DroppedLevel old = all.next();
                if (old.level().unit() == levels[i].unit()) {
                    levels[i] = levels[i].max(old.level()
                            .minus(limits.rate(i).leakedIn(Math.max(0, atNanos - old.atNanos()))));
                    all.remove();
                }
            }
        }
        extras = extras.withDropped(dropped);
    }

    public BucketState state() {
        long emptyAt = Math.max(atNanos, history.pausedUntilNanos());
        boolean overBurst = false;
        for (int i = 0; i < levels.length; i++) {
            emptyAt = Math.max(emptyAt, atNanos + limits.rate(i).nanosToFall(levels[i], 0));
            overBurst |= levels[i].roundedUp() > limits.rate(i).burst();
        }
        Extras now = extras.withDebt(overBurst && limits.canHaveShares());
        return new BucketState(
                atNanos,
                emptyAt,
                levels.length == 1 ? List.of(levels[0]) : List.of(levels),
                history,
                quotas,
                calls(),
                quotas.counts().isEmpty() ? now.withQuotaGroup(Extras.NO_GROUP) : now);
    }

    /** Notes what a node's calls hold. The takes that follow are that node's, and add to it. */
    public void report(OpenCalls.Report report) {
        own = report;
        calls = calls.with(report);
    }

    /** A count stays in the group in which it began. A caller who has room keeps it from one period to the next. */
    void joinQuotaGroup(int group) {
        boolean joins = group == Extras.NO_ROOM
                ? !quotas.areInUse(atNanos)
                : !quotas.areRunning(atNanos) || extras.quotaGroup() == Extras.NO_GROUP;
        if (joins) {
            extras = extras.withQuotaGroup(group);
        }
    }

    /** Puts back what that write has taken, if it is being applied for the second time. */
    void undoTakes(int node, long stamp) {
        long tokens = extras.takenBy(node, stamp);
        if (tokens > 0) {
            undecided = undecided == null ? null : undecided.plus(-tokens);
            Arrays.setAll(levels, i -> levels[i].minus(tokens));
            limits.quotas().forEach(quota -> quotas = quotas.plus(quota, atNanos, atNanos, -tokens));
        }
    }

    void noteTakes(int node, long stamp, long tokens) {
        extras = extras.with(new Extras.LastTake(node, stamp, tokens));
    }

    /** Whether a period with a count has ended since the state was stored. */
    boolean hasEndedPeriod() {
        return endedPeriod;
    }

    QuotaCount previousCount(CalendarQuota quota) {
        return quotas.previous(quota, atNanos);
    }

    QuotaCount count(CalendarQuota quota) {
        return quotas.current(quota, atNanos);
    }

    OpenCalls calls() {
        return calls.with(undecided);
    }

    long atNanos() {
        return atNanos;
    }

    /** The tokens in use under the limit at {@code index}, which exceed its burst while calls wait or debt is owed. */
    Level level(int index) {
        return levels[index];
    }

    /** How long a pause still lasts. */
    long pausedNanos() {
        return Math.max(0, history.pausedUntilNanos() - atNanos);
    }

    /** The same if calls may wait it out in the queue; otherwise 0. */
    private long heldNanos() {
        return history.pausedByCode() && pausedNanos() > 0 && limits.queues() ? pausedNanos() : 0;
    }

    /** How long until this take would be granted; 0 if now. */
    public long nanosUntilFits(Op.Take take) {
        long wait = nanosUntilTokens(take, 0);
        // A call that has to queue asks for its slot when its turn has come.
        return wait == 0 && lacksSlot(take) && queueWaitNanos(take.cost()) == 0 ? Concurrency.RETRY_NANOS : wait;
    }

    /** Whether the rates and quotas would have room if every call in progress gave its undecided tokens back. */
    boolean fitsOnceCallsEnd(Op.Take take) {
        return nanosUntilTokens(
                        take, Math.max(0, calls.total().undecided() - (undecided == null ? 0 : undecided.leaked())))
                == 0;
    }

    private long highestLevel() {
        long highest = 0;
        for (Level level : levels) {
            highest = Math.max(highest, level.roundedUp());
        }
        return highest;
    }

    private boolean lacksSlot(Op.Take take) {
        Concurrency limit = limits.concurrency();
        return limit != null && take.holds().slots() > 0 && calls.total().slots() >= limit.slots();
    }

    /** How long until the rates and quotas have room for this take, if {@code returning} tokens came back now. It ignores slots. */
    long nanosUntilTokens(Op.Take take, long returning) {
        if (take.cost() == 0) {
            return history.pausedByCode() ? pausedNanos() : 0;
        }
        long longest = pausedNanos() - heldNanos();
        for (int i = 0; i < levels.length; i++) {
            RateLimit limit = limits.rate(i);
            Level level = returning == 0 ? levels[i] : levels[i].minus(returning);
            longest = Math.max(longest, limit.nanosToFall(level, take.ceiling(limit) - take.cost()));
            if (limit.queues()) {
                long wait = Math.max(heldNanos(), limit.nanosToFall(level, limit.burst() - take.cost()));
                longest = Math.max(longest, wait - Math.min(take.maxWaitNanos(), limit.maxWaitNanos()));
            }
        }
        return Math.max(longest, nanosUntilQuotas(take, returning));
    }

    long nanosUntilQuotas(Op.Take take, long returning) {
        long longest = 0;
        for (int i = 0; i < limits.quotas().size(); i++) {
            CalendarQuota quota = limits.quotas().get(i);
            QuotaCount count = count(quota);
            if (Math.max(0, count.used() - returning) + take.cost()
                    > take.ceiling(quota) + count.marks().granted()) {
                longest = Math.max(longest, count.endsAtNanos() - atNanos);
            }
        }
        return longest;
    }

    private long queueWaitNanos(long cost) {
        long wait = cost > 0 ? heldNanos() : 0;
        for (int i = 0; cost > 0 && i < levels.length; i++) {
            wait = Math.max(
                    wait, limits.rate(i).nanosToFall(levels[i], limits.rate(i).burst() - cost));
        }
        return wait;
    }

    public Decision take(Op.Take take) {
        long retryAfter = nanosUntilFits(take);
        if (retryAfter > 0) {
            return new Decision.Refused(limits, state(), retryAfter);
        }
        long wait = queueWaitNanos(take.cost());
        if (undecided == null && take.holds().undecided() > 0) {
            undecided = new OpenCalls.Undecided(atNanos, highestLevel(), 0);
        }
        debit(take.cost());
        InProgress held = wait == 0 ? take.holds() : take.holds().withoutSlots();
        if (own != null && !held.isNone()) {
            report(own.plus(held));
        }
        return new Decision.Granted(limits, state(), take.cost(), wait, null, held);
    }

    /** Takes tokens whether or not they are there, which may leave debt. */
    public void debit(long tokens) {
        debit(tokens, atNanos);
    }

    /** The same for a call that was charged earlier. A quota counts them in that call's period. */
    public void debit(long tokens, long chargedAtNanos) {
        undecided = undecided == null ? null : undecided.plus(tokens);
        for (int i = 0; i < levels.length; i++) {
            levels[i] = levels[i].plus(tokens);
        }
        for (int i = 0; i < limits.quotas().size(); i++) {
            quotas = quotas.plus(limits.quotas().get(i), chargedAtNanos, atNanos, tokens);
        }
    }

    /**
     * Returns tokens of a grant. Tokens leak oldest first, and only those that have not leaked come back,
     * so the bucket never ends up with more than if they had not been taken. A queue with calls waiting gets nothing
     * back, because the next call would be given a start time that one of them already holds. A quota gets
     * them back in the period in which they were taken.
     */
    public void giveBack(Op.GiveBack receipt) {
        long tokens = receipt.tokens();
        BucketState then = receipt.granted();
        giveBackToQuotas(tokens, then.atNanos());
        long givenSince = history.givenBack() - then.history().givenBack();
        if (then.history().era() != history.era() || givenSince < 0) {
            return;
        }
        if (undecided != null && then.atNanos() >= undecided.sinceNanos()) {
            undecided = undecided.plus(-tokens);
        }
        for (int i = 0; i < levels.length; i++) {
            RateLimit limit = limits.rate(i);
            if (limit.queues() && levels[i].roundedUp() > limit.burst()) {
                continue;
            }
            Level ahead = then.levelFor(limits, i).minus(receipt.cost()).minus(givenSince);
            Level leaked = limit.leakedIn(Math.max(0, atNanos - then.atNanos()));
            Level notLeaked = Level.of(receipt.cost(), limit.periodNanos()).minus(leaked.minus(ahead));
            levels[i] = levels[i].minus(notLeaked.min(Level.of(tokens, limit.periodNanos())));
            if (undecided != null) {
                levels[i] = levels[i].min(Level.of(undecided.ceiling(), limit.periodNanos()));
            }
        }
        history = history.afterGivingBack(tokens);
    }

    void giveBackToQuotas(long tokens, long chargedAtNanos) {
        if (!extras.reset().isAfter(chargedAtNanos)) {
            for (CalendarQuota quota : limits.quotas()) {
                quotas = quotas.plus(quota, chargedAtNanos, atNanos, -tokens);
            }
        }
    }

    /** Adds it to each quota, unless one of them knows it or has too many, or it could be evicted. Says whether it did. */
    boolean grant(QuotaMarks.Mark grant) {
        boolean isNew = extras.quotaGroup() != Extras.NO_ROOM
                && quotas.grant(limits, grant.id()) == null
                && limits.quotas().stream()
                        .allMatch(quota -> count(quota).marks().grants().size() < QuotaMarks.MAX_GRANTS);
        if (isNew) {
            limits.quotas()
                    .forEach(quota -> quotas =
                            quotas.with(count(quota).with(count(quota).marks().withGrant(grant))));
        }
        return isNew;
    }

    /** Marks the thresholds that are reached, and says whether any is new. */
    boolean announce(Op.Announce announcement) {
        QuotaCounts before = quotas;
        for (CalendarQuota quota : limits.quotas()) {
            for (int percent : QuotaUsage.newThresholds(quota, count(quota), announcement.percents())) {
                quotas = quotas.with(
                        count(quota).with(count(quota).marks().withThreshold(percent, announcement.madeBy())));
            }
        }
        return !quotas.equals(before);
    }

    /** As {@link #giveBack(Op.GiveBack)}. What stood ahead of the tokens is unknown, so they are taken to have leaked first. */
    void giveBack(Op.GiveBackUse use) {
        if (history.era() <= use.atNanos()) {
            List<Level> alone = limits.rates().stream()
                    .map(limit -> Level.of(use.cost(), limit.periodNanos()))
                    .toList();
            BucketState then = new BucketState(use.atNanos(), use.atNanos(), alone, history);
            giveBack(new Op.GiveBack(then, use.cost(), 0, use.tokens()));
        }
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
            RateLimit limit = limits.rate(i);
            long floor = levels[i].max(limit.leakedIn(nanos)).roundedUp();
            granted = Math.min(granted, limit.burst() * LeaseSize.PERCENT_OF_BURST / 100 - floor);
        }
        if (granted <= 0) {
            return 0;
        }
        for (int i = 0; i < levels.length; i++) {
            levels[i] = levels[i].max(limits.rate(i).leakedIn(nanos)).plus(granted);
        }
        undecided = null;
        history = history.nextEra(atNanos);
        return granted;
    }

    /** Adds what was spent in an outage, as it stands now, unless that is counted already or was reset since. */
    void add(Op.Add outage) {
        BucketState other = outage.spent();
        if (quotas.hasOutage(outage.epoch()) || extras.reset().isAfter(other.atNanos())) {
            return;
        }
        Bucket more = new Bucket(other, limits, atNanos);
        undecided = null;
        for (int i = 0; i < levels.length; i++) {
            levels[i] = levels[i].plus(more.levels[i]);
        }
        for (CalendarQuota quota : limits.quotas()) {
            quotas = quotas.plusOutage(quota, other, outage.epoch(), atNanos);
        }
    }

    /** What is left in this bucket of the last so many tokens taken, as a state under other limits in the same order. */
    public BucketState newest(long tokens, Limits other) {
        Bucket newest = new Bucket(null, other, atNanos);
        for (int i = 0; i < levels.length; i++) {
            newest.levels[i] = levels[i]
                    .min(Level.of(tokens, levels[i].unit()))
                    .in(other.rate(i).periodNanos());
        }
        newest.quotas = quotas.newest(tokens);
        return newest.state();
    }

    /** This bucket under other limits in the same order, with each level as large a part of its burst as here. */
    public BucketState scaledTo(Limits other) {
        Bucket scaled = new Bucket(null, other, atNanos);
        for (int i = 0; i < levels.length; i++) {
            RateLimit limit = other.rate(i);
            scaled.levels[i] = levels[i].scaled(limit.burst(), limits.rate(i).burst(), limit.periodNanos());
        }
        for (int i = 0; i < limits.quotas().size(); i++) {
            CalendarQuota quota = limits.quotas().get(i);
            long part = other.quotas().get(i).count();
            QuotaCount whole = count(quota);
            long granted = Wide.divideUp(whole.marks().granted(), part, 0, quota.count());
            scaled.quotas = scaled.quotas.with(whole.withUsed(Wide.divideUp(whole.used(), part, 0, quota.count()))
                    .with(
                            granted == 0
                                    ? QuotaMarks.NONE
                                    : QuotaMarks.NONE.withGrant(new QuotaMarks.Mark(0, granted, 0))));
        }
        scaled.history = scaled.history.withLongerPause(history);
        return scaled.state();
    }

    /**
     * A queue stands still meanwhile, so every turn comes that much later. If calls wait, the other rates stand still too, since they
     * have counted those calls already. Says whether a level has changed.
     */
    public boolean pauseUntil(long nanos) {
        long longer = nanos - atNanos - pausedNanos();
        history = history.withLongerPause(history.pausedUntil(nanos, true));
        if (longer <= 0) {
            return false;
        }
        extras = extras.withPausedNanos(Math.min(Limit.FOREVER, extras.pausedNanos() + longer));
        boolean callsWait = IntStream.range(0, levels.length)
                .anyMatch(i -> limits.rate(i).queues()
                        && levels[i].roundedUp() > limits.rate(i).burst());
        for (int i = 0; i < levels.length; i++) {
            if (callsWait || limits.rate(i).queues()) {
                levels[i] = levels[i].plus(limits.rate(i).leakedIn(longer));
            }
        }
        return limits.queues();
    }

    /** Starts a lockout if {@link Op.Lock} allows it, and returns whether it did. */
    public boolean lock(Op.Lock lock) {
        boolean begins = pausedNanos() == 0 && !(lock.onlyIfEmpty() && fitsOnceCallsEnd(Op.Take.of(1)));
        if (begins) {
            history = history.withLongerPause(history.pausedUntil(lock.untilNanos(), false));
            extras = extras.withLockoutLabel(lock.label());
        }
        return begins;
    }

    /** Fills the bucket and ends any pause. Calls in progress keep their slots. */
    public void reset() {
        // A file that is not loaded yet may have more than this copy.
        long keptUntil = state().emptyAtNanos();
        for (Limit limit : limits.asList()) {
            // A quota's count is kept through the next period.
            keptUntil = Math.max(
                    keptUntil, atNanos + limit.windowNanos(atNanos) * (limit instanceof CalendarQuota ? 3 : 1));
        }
        long epoch = Math.max(extras.reset().epoch(), quotas.lastEpoch()) + 1;
        extras = extras.with(new Extras.LastReset(epoch, atNanos, keptUntil));
        quotas = quotas.without(entry -> true, atNanos);
        refill();
    }

    /** A reset that leaves the quotas alone. */
    void unlock() {
        extras = extras.with(new Extras.LastUnlock(atNanos, extras.keptUntil(state().refilledAtNanos())));
        refill();
    }

    private void refill() {
        extras = extras.withDropped(List.of());
        undecided = null;
        empty();
        history = history.nextEra(atNanos).pausedUntil(0, false);
    }

    History history() {
        return history;
    }

    void stamp(long stamp) {
        history = history.stamped(stamp);
    }

    private void empty() {
        for (int i = 0; i < levels.length; i++) {
            levels[i] = Level.of(0, limits.rate(i).periodNanos());
        }
    }
}
