package dev.ratelimit.runtime.limiter.fair;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.runtime.time.Timer;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the calls of one policy into {@link Tier}s on this node. The global bucket does the refusing: each tier may fill it only so far.
 * So the bucket's level decides who passes, nodes need not agree on anything, and a wrong tier never breaks the bound.
 *
 * <p>Usual rates are learnt only from calm rounds. A round is calm if the bucket refused hardly anything in it, and was nearly full again in the
 * next. So an overload is never learnt, not even the seconds in which the burst hides it, and nothing fades during one.
 *
 * <p>Calls come on any thread, and the timer ends the rounds while there are calls. A call that races with the end of a round may count in either.
 */
public final class FairUse {
    /** A caller is light up to this part of the global rate. */
    public static final double LIGHT_PART = 0.02;

    /** The size of each of the two tables, unless {@code store.max-keys} is smaller. */
    static final int MAX_CALLERS = 50_000;

    private static final long ROUND_NANOS = TimeUnit.SECONDS.toNanos(CallerRates.ROUND_SECONDS);

    private static final double NEARLY_FULL = 0.1;
    private static final int MOST_REFUSED_PERCENT = 5;

    /** With less calm time, a node does not know its regulars yet. Averages are taken over at least this, so that a short spell counts for little. */
    private static final double LEAST_CALM_SECONDS = 20;

    /** After so many rounds without a call, time stops counting. A night does not make the regulars fade. */
    private static final int IDLE_ROUNDS = 12;

    /** A call and its tier. It is to be told what the global bucket decides. */
    public final class RankedCall {
        private final CallerRates caller;
        private final Tier tier;

        private RankedCall(CallerRates caller, Tier tier) {
            this.caller = caller;
            this.tier = tier;
        }

        public int reservedPercent() {
            return tier.reservedPercent();
        }

        public void admitted(Decision.Granted granted) {
            admitted.increment();
            if (!refilled && granted.partInUseBefore() < NEARLY_FULL) {
                refilled = true;
            }
            if (caller.admitted(tier, granted.cost(), round) && !caller.isRegular() && !overloaded) {
                callers.addRegular(caller);
            }
        }

        public void refused() {
            requireNonNull(refusedByTier.get(tier)).increment();
        }
    }

    private final Map<Tier, LongAdder> refusedByTier = new EnumMap<>(Tier.class);
    private final LongAdder admitted = new LongAdder();
    private final AtomicBoolean counting = new AtomicBoolean();
    private final Clock clock;
    private final Timer timer;
    private final IntSupplier nodes;
    private final CallerTable callers;

    private volatile int round;
    private volatile boolean refilled;
    private volatile boolean overloaded;
    private volatile boolean knowsRegulars;

    /** The timer's own. */
    private double calmSeconds;

    private long refusedBefore;
    private boolean lastRoundRefusedLittle;
    private int idleRounds;

    /** All light calls together, as a leaky bucket. The monitor guards both. */
    private double lightLevel;

    private long lightAtNanos;
    private volatile int nodeCount = 1;

    public FairUse(Clock clock, Timer timer, IntSupplier nodes, long maxKeys, long salt) {
        this.clock = clock;
        this.timer = timer;
        this.nodes = nodes;
        this.callers = new CallerTable((int) Math.min(MAX_CALLERS, maxKeys), salt);
        Stream.of(Tier.values()).forEach(tier -> refusedByTier.put(tier, new LongAdder()));
    }

    /** @param globalRate in tokens a second */
    public RankedCall rank(BucketKey key, long cost, double globalRate, long nowNanos) {
        if (!counting.get() && counting.compareAndSet(false, true)) {
            nodeCount = nodes.getAsInt();
            timer.at(nowNanos + ROUND_NANOS, this::endRound);
        }
        double lightRate = LIGHT_PART * globalRate;
        CallerRates caller = callers.find(key, round, lightRate, nowNanos);
        Tier tier = caller.tierOf(cost, lightRate, nowNanos);
        if (!knowsRegulars
                && areLightCallsAFlood(tier == Tier.LIGHT ? cost : 0, globalRate, nowNanos)
                && tier == Tier.HEAVY) {
            // The heavy caller may be a regular, whom a flood of new accounts would shut out completely.
            tier = Tier.LIGHT;
        }
        return new RankedCall(caller, tier);
    }

    /** The calls of that tier which the global bucket has refused on this node. */
    public long refused(Tier tier) {
        return requireNonNull(refusedByTier.get(tier)).sum();
    }

    /** The usual rates of the busiest regulars; null while this node does not know its regulars, or has no calls by which they would fade. */
    @Nullable
    Map<BucketKey, Double> usualRates(int most) {
        return !knowsRegulars || !counting.get()
                ? null
                : callers.regulars().stream()
                        .map(caller -> Map.entry(caller.key, caller.usualRate()))
                        .filter(entry -> entry.getValue() > 0)
                        .sorted(Map.Entry.<BucketKey, Double>comparingByValue().reversed())
                        .limit(most)
                        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** What is passed on loses two rounds of calm time, or a rate could go from node to node for ever without fading. */
    void heard(Map<BucketKey, Double> usualRates) {
        usualRates.forEach((key, rate) -> {
            CallerRates caller = callers.addRegular(new CallerRates(key, round));
            if (caller != null) {
                caller.heard(rate * CallerRates.USUAL_KEPT * CallerRates.USUAL_KEPT);
            }
        });
        knowsRegulars = true;
    }

    int regulars() {
        return callers.regulars().size();
    }

    /** Whether light calls ask for more than half of this node's part of the rate. */
    private synchronized boolean areLightCallsAFlood(long cost, double globalRate, long nowNanos) {
        double half = globalRate / 2 / nodeCount;
        double leaked = half * (double) Math.max(0, nowNanos - lightAtNanos) * 1e-9;
        lightAtNanos = Math.max(lightAtNanos, nowNanos);
        double flood = Math.max(half * CallerRates.ROUND_SECONDS / 2, 10);
        lightLevel = Math.min(2 * flood, Math.max(0, lightLevel - leaked) + (double) cost);
        return lightLevel > flood;
    }

    private void endRound() {
        long passed = admitted.sumThenReset();
        long refused = Stream.of(Tier.values()).mapToLong(this::refused).sum() - refusedBefore;
        refusedBefore += refused;
        boolean idle = passed + refused == 0;
        overloaded = !refilled && !idle;
        refilled = false;
        boolean calm = lastRoundRefusedLittle && !overloaded;
        lastRoundRefusedLittle = 100 * refused <= MOST_REFUSED_PERCENT * passed && !overloaded;
        if (calm) {
            calmSeconds = calmSeconds * CallerRates.USUAL_KEPT + CallerRates.ROUND_SECONDS;
        }
        int ended = round;
        callers.regulars()
                .forEach(caller -> caller.endRound(ended, calm ? Math.max(LEAST_CALM_SECONDS, calmSeconds) : 0));
        round = ended + 1;
        callers.trim();
        if (calmSeconds >= LEAST_CALM_SECONDS * 0.95) {
            knowsRegulars = true;
        }
        nodeCount = nodes.getAsInt();
        idleRounds = idle ? idleRounds + 1 : 0;
        if (idleRounds < IDLE_ROUNDS) {
            timer.at(clock.nanos() + ROUND_NANOS, this::endRound);
        } else {
            counting.set(false);
        }
    }
}
