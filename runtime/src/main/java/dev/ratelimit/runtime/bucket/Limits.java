package dev.ratelimit.runtime.bucket;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A property value such as {@code 10/s, 1000/d}: the limits of one bucket, or {@link #UNLIMITED} or {@link #BLOCKED}. A call must fit all of the limits.
 * They are kept in this order: rates, calendar
 * quotas, and the concurrency limit, each kind with its shortest period first.
 */
public final class Limits {
    /** The most limits on one line. */
    public static final int MAX = 8;

    public static final Limits UNLIMITED = new Limits(new Limit[0]);
    public static final Limits BLOCKED = new Limits(new Limit[0]);

    /** A bucket that is full again at once, for writes that are to leave nothing behind. */
    public static final Limits INSTANT = new Limits(new Limit[] {RateLimit.of(1, Duration.ofNanos(1), 1)});

    private static final Comparator<RateLimit> RATE_ORDER = Comparator.comparingLong(RateLimit::periodNanos)
            .thenComparingLong(RateLimit::count)
            .thenComparingLong(RateLimit::burst);

    private final Limit[] limits;
    private final RateLimit[] rates;
    private final List<CalendarQuota> quotas;
    private final @Nullable Concurrency concurrency;

    /** The text of each limit, in the same order; empty if they were not read from text. */
    private final List<String> written;

    private final @Nullable ShareTerms shareTerms;

    // Caches for the methods that every call uses. They need no lock, because threads that race compute equal values.
    private Op.@Nullable Lease largestLease;
    private @Nullable Limits withShares;
    private @Nullable Part lastPart;
    private @Nullable Limits lastOnCalendar;
    private @Nullable Boolean slow;
    private @Nullable Boolean shareable;

    private record Part(int some, int all, Limits limits) {}

    private Limits(Limit[] limits) {
        this(limits, List.of(), null);
    }

    private Limits(Limit[] limits, List<String> written, @Nullable ShareTerms shareTerms) {
        this.limits = limits;
        int rateCount = 0;
        while (rateCount < limits.length && limits[rateCount] instanceof RateLimit) {
            rateCount++;
        }
        this.rates = Arrays.copyOf(limits, rateCount, RateLimit[].class);
        this.concurrency = limits.length > 0 && limits[limits.length - 1] instanceof Concurrency last ? last : null;
        this.quotas = List.of(Arrays.copyOfRange(
                limits, rateCount, limits.length - (concurrency == null ? 0 : 1), CalendarQuota[].class));
        this.written = written;
        this.shareTerms = shareTerms;
    }

    public static Limits of(Limit... limits) {
        return of(List.of(limits));
    }

    public static Limits of(List<? extends Limit> limits) {
        if (limits.isEmpty() || limits.size() > MAX) {
            throw new IllegalArgumentException("A bucket has 1 to " + MAX + " limits");
        }
        Limit[] sorted = limits.toArray(new Limit[0]);
        Arrays.sort(sorted, Limits::compare);
        return new Limits(sorted);
    }

    /** @param written the text of each limit, which a usage page shows */
    public static Limits of(List<? extends Limit> limits, List<String> written) {
        Limit[] sorted = of(limits).limits;
        return new Limits(
                sorted,
                Stream.of(sorted)
                        .map(limit -> written.get(limits.indexOf(limit)))
                        .toList(),
                null);
    }

    private static int compare(Limit a, Limit b) {
        return a instanceof RateLimit first && b instanceof RateLimit second
                ? RATE_ORDER.compare(first, second)
                : Integer.compare(rank(a), rank(b));
    }

    private static int rank(Limit limit) {
        return limit instanceof CalendarQuota quota
                ? quota.unit().usualDays()
                : limit.countsCalls() ? Integer.MAX_VALUE : 0;
    }

    /** False for {@code unlimited} and {@code blocked}, which count nothing. */
    public boolean hasBucket() {
        return limits.length > 0;
    }

    @SuppressWarnings("ReferenceEquality")
    public boolean isBlocked() {
        return this == BLOCKED;
    }

    public int size() {
        return limits.length;
    }

    public Limit get(int index) {
        return limits[index];
    }

    public List<Limit> asList() {
        return List.of(limits);
    }

    /** As the user wrote the limit at this index. Only for limits that were read from text. */
    public String written(int index) {
        return written.get(index);
    }

    int rateCount() {
        return rates.length;
    }

    /** The rates come first, so their indexes are those of {@link #get}. */
    RateLimit rate(int index) {
        return rates[index];
    }

    List<RateLimit> rates() {
        return List.of(rates);
    }

    List<CalendarQuota> quotas() {
        return quotas;
    }

    @Nullable
    Concurrency concurrency() {
        return concurrency;
    }

    /** The tokens a second of the rate with the shortest period; 0 if there is no rate. */
    public double firstRate() {
        return rates.length == 0 ? 0 : (double) rates[0].count() * 1e9 / (double) rates[0].periodNanos();
    }

    /** The smallest burst of the rates and quotas, of which there must be at least one. */
    public long smallestBurst() {
        return Stream.of(limits)
                .filter(limit -> !limit.countsCalls())
                .mapToLong(Limit::burst)
                .min()
                .orElseThrow();
    }

    /** How much of the smallest rate or quota this cost is, in percent and rounded up. A single token is rounded down. */
    public int percentTakenBy(long cost) {
        long smallest = Limit.FOREVER;
        for (Limit limit : limits) {
            smallest = limit.countsCalls() ? smallest : Math.min(smallest, limit.burst() + limit.queue());
        }
        return (int) Math.min(100, cost == 1 ? 100 / smallest : Wide.divideUp(cost, 100, 0, smallest));
    }

    public boolean hasQuota() {
        return !quotas.isEmpty();
    }

    /** Whether a token that is miscounted shows for long: there is a quota, or a burst takes over a minute to return. */
    public boolean isSlow() {
        Boolean known = slow;
        if (known == null) {
            known = hasQuota()
                    || Stream.of(rates).anyMatch(rate -> rate.refillNanos() > ShareTerms.LONGEST_REFILL.toNanos());
            slow = known;
        }
        return known;
    }

    /** Whether these are rates that are fast and large enough to divide between nodes. */
    public boolean canHaveShares() {
        Boolean known = shareable;
        if (known == null) {
            known = shareTerms != null || ShareTerms.obstacle(this) == null;
            shareable = known;
        }
        return known;
    }

    public boolean hasConcurrency() {
        return concurrency != null;
    }

    /** How many calls may wait for a slot on one node. */
    public int slotPlaces() {
        return concurrency == null ? 0 : concurrency.places();
    }

    public long longestSlotWaitNanos() {
        return concurrency == null ? 0 : concurrency.maxWaitNanos();
    }

    /** {@link Limit#FOREVER} unless a queue is written as a duration. */
    public long longestQueueWaitNanos() {
        return Stream.of(rates).mapToLong(RateLimit::maxWaitNanos).min().orElse(Limit.FOREVER);
    }

    public boolean hasOnlyRates() {
        return rates.length == limits.length;
    }

    /** Whether a call may have to wait: in a queue, or a moment for a slot. */
    public boolean mayWait() {
        return hasConcurrency() || queues();
    }

    public boolean queues() {
        for (Limit limit : limits) {
            if (limit.queues()) {
                return true;
            }
        }
        return false;
    }

    /** Whether a bucket that nobody else uses would take this cost within this wait. */
    public boolean canEverFit(long cost, long maxWaitNanos) {
        return !exceedsQuota(cost) && fitsRates(cost, maxWaitNanos);
    }

    /** The same without the quotas, to which a grant may have added. */
    public boolean fitsRates(long cost, long maxWaitNanos) {
        for (RateLimit limit : rates) {
            if (cost > limit.burst()) {
                long wait = limit.nanosToFall(Level.of(cost, limit.periodNanos()), limit.burst());
                if (cost > limit.burst() + limit.queue() || wait > Math.min(maxWaitNanos, limit.maxWaitNanos())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Whether the cost is more than a quota's whole count and overage. */
    public boolean exceedsQuota(long cost) {
        for (int i = 0; i < quotas.size(); i++) {
            if (cost > quotas.get(i).burst()) {
                return true;
            }
        }
        return false;
    }

    /** The time between two turns of calls with this cost; 0 if no rate has a queue. */
    public long queueSpacingNanos(long cost) {
        return Stream.of(rates)
                .filter(RateLimit::queues)
                .mapToLong(rate -> rate.nanosToFall(Level.of(cost, rate.periodNanos()), 0))
                .max()
                .orElse(0);
    }

    /** The shortest time in which a limit that is used up can have room for a call again; 0 if that may be at any moment. */
    public long nanosPerToken() {
        return hasBucket() && hasOnlyRates()
                ? Stream.of(rates)
                        .mapToLong(rate -> rate.periodNanos() / rate.count())
                        .min()
                        .orElseThrow()
                : 0;
    }

    /** How long a bucket that has just enough for this take can go unused before returning tokens are lost. */
    public long nanosUntilOverflow(Op.Take take) {
        long shortest = rates.length == 0 ? 0 : Limit.FOREVER;
        for (RateLimit limit : rates) {
            long room = limit.burst() + (take.maxWaitNanos() == Limit.FOREVER ? limit.queue() : 0);
            shortest = Math.min(shortest, limit.nanosToFall(Level.of(room, limit.periodNanos()), take.cost()));
        }
        return shortest;
    }

    /** The most that a node may lease. It has no tokens for a small or slow bucket, or one with more than rates: those stay exact to the token. */
    public Op.Lease largestLease() {
        Op.Lease known = largestLease;
        if (known == null) {
            known = LeaseSize.largest(this);
            largestLease = known;
        }
        return known;
    }

    /** Equal limits, for a bucket of which nodes may hold local shares, unless there is a {@link ShareTerms#obstacle}. */
    public Limits withShares() {
        Limits known = withShares;
        if (known == null) {
            known = shareTerms == null && canHaveShares() ? new Limits(limits, written, ShareTerms.of(this)) : this;
            withShares = known;
        }
        return known;
    }

    /** These limits, with their quotas on that calendar. Only for limits that have a quota. */
    public Limits onCalendar(WallTime time) {
        Limits known = lastOnCalendar;
        if (known == null || !known.quotas.get(0).time().equals(time)) {
            known = withQuotas(quota -> quota.on(time));
            lastOnCalendar = known;
        }
        return known;
    }

    /** These limits, with periods that start at that day and time. A renewal date that they have already stays. */
    public Limits renewingFrom(Instant start) {
        return hasQuota() && quotas.get(0).renewsFrom() == CalendarQuota.NO_RENEWAL
                ? withQuotas(quota -> quota.with(quota.overage(), start.getEpochSecond()))
                : this;
    }

    private Limits withQuotas(UnaryOperator<CalendarQuota> change) {
        Limit[] changed = limits.clone();
        for (int i = 0; i < quotas.size(); i++) {
            changed[rates.length + i] = change.apply(quotas.get(i));
        }
        return new Limits(changed, written, null);
    }

    /** Null unless nodes may hold local shares of the bucket. */
    public @Nullable ShareTerms shareTerms() {
        return shareTerms;
    }

    /**
     * These limits with each of the others in place of the one that it names: that of the same kind with the nearest period. One
     * that names none is added. If either has no bucket, or the line would be too long, the others replace it whole.
     */
    public Limits replacing(Limits others) {
        List<Limit> all = new ArrayList<>(asList());
        List<String> texts = new ArrayList<>(written);
        // The closest pairs go first, so that "1/s, 9/d" does not let the second take the place of the first.
        List<Limit> unplaced = new ArrayList<>(others.asList());
        while (!unplaced.isEmpty()) {
            Limit next = Collections.min(
                    unplaced, Comparator.comparingDouble(limit -> distance(limit, nearest(all, limit))));
            int replaced = all.indexOf(nearest(all, next));
            if (replaced >= 0) {
                all.remove(replaced);
                texts.remove(replaced);
            }
            unplaced.remove(next);
        }
        if (!others.hasBucket() || all.size() + others.size() > MAX) {
            return others;
        }
        long renewsFrom = hasQuota() ? quotas.get(0).renewsFrom() : CalendarQuota.NO_RENEWAL;
        all.addAll(others.withQuotas(quota -> quota.with(quota.overage(), renewsFrom))
                .asList());
        texts.addAll(others.written);
        return of(all, texts);
    }

    /** Whether each quota of the others has one with its unit here. */
    public boolean hasQuotaUnitsOf(Limits others) {
        return others.quotas.stream()
                .allMatch(theirs -> quotas.stream().anyMatch(ours -> ours.unit() == theirs.unit()));
    }

    /** Whether each of the others has a limit of its kind and period here. */
    public boolean namesAllOf(Limits others) {
        return others.asList().stream().allMatch(limit -> distance(limit, nearest(asList(), limit)) == 0);
    }

    private static @Nullable Limit nearest(List<Limit> limits, Limit wanted) {
        return limits.stream()
                .filter(limit -> limit.getClass() == wanted.getClass())
                .min(Comparator.comparingDouble(limit -> distance(wanted, limit)))
                .orElse(null);
    }

    private static double distance(Limit limit, @Nullable Limit other) {
        ToDoubleFunction<Limit> period =
                each -> Math.log(each instanceof CalendarQuota ? rank(each) : 1.0 + (double) each.periodNanos());
        return other == null ? Double.MAX_VALUE : Math.abs(period.applyAsDouble(limit) - period.applyAsDouble(other));
    }

    /** The part of each limit that belongs to {@code some} of {@code all} nodes, in the same order. */
    public Limits part(int some, int all) {
        Part known = lastPart;
        if (known == null || known.some != some || known.all != all) {
            Limit[] parts =
                    Stream.of(limits).map(limit -> limit.part(some, all)).toArray(Limit[]::new);
            known = new Part(some, all, new Limits(parts, List.of(), shareTerms));
            lastPart = known;
        }
        return known.limits;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other == this || (other instanceof Limits that && hasBucket() && Arrays.equals(limits, that.limits));
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(limits);
    }

    @Override
    public String toString() {
        return isBlocked() ? "blocked" : Arrays.toString(limits);
    }
}
