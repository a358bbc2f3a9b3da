package dev.ratelimit.runtime.limiter.fair;

import dev.ratelimit.runtime.store.BucketKey;

/**
 * What one node knows of one caller's rate. Rates are in tokens a second. Its monitor guards it.
 *
 * <p>Two small leaky buckets decide the protected tiers, so a regular who asks for more than usual loses protection only for the
 * excess. "Light" goes by all attempts, so a flooder gets none of it.
 */
final class CallerRates {
    /** Rates are learnt in rounds of this length. It is also how many seconds' worth a caller may send at once. */
    static final int ROUND_SECONDS = 5;

    /** The usual rate is an average over about this much calm time. */
    private static final double USUAL_SECONDS = 600;

    static final double USUAL_KEPT = Math.exp(-ROUND_SECONDS / USUAL_SECONDS);

    /** A second, short average protects a caller who has only just begun. */
    private static final double RECENT_KEPT = Math.exp(-ROUND_SECONDS / 15.0);

    private static final double USUAL_FACTOR = 1.05;
    private static final double REGULAR_FACTOR = 1.5;

    /** The calls that an occasional caller may send at once. */
    private static final int FEW_CALLS = 5;

    final BucketKey key;
    private long atNanos;
    private double attempts;
    private double usualLevel;
    private double regularLevel;

    private int round;
    private double thisRound;
    private double lastRound;

    /** Admitted tokens, each fading with calm time. */
    private double faded;

    private double usualRate;
    private double recentRate;

    /** The highest usual rate that another node has told of. It is never added to the own, or nodes would inflate each other's. */
    private double heardRate;

    private volatile boolean regular;

    CallerRates(BucketKey key, int round) {
        this.key = key;
        this.round = round;
    }

    /** Counts the attempt. */
    synchronized Tier tierOf(long cost, double lightRate, long nowNanos) {
        double usual = USUAL_FACTOR * usualRate();
        double more = REGULAR_FACTOR * Math.max(usualRate(), recentRate);
        double seconds = (double) Math.max(0, nowNanos - atNanos) * 1e-9;
        atNanos = Math.max(atNanos, nowNanos);
        double mostLight = Math.max(FEW_CALLS, lightRate * ROUND_SECONDS);
        attempts = Math.min(2 * mostLight, Math.max(0, attempts - lightRate * seconds) + (double) cost);
        usualLevel = Math.max(0, usualLevel - usual * seconds);
        regularLevel = Math.max(0, regularLevel - more * seconds);
        if (usualLevel + (double) cost <= usual * ROUND_SECONDS) {
            return Tier.USUAL;
        }
        if (regularLevel + (double) cost <= more * ROUND_SECONDS + Math.min(FEW_CALLS * (double) cost, weight())) {
            return more * ROUND_SECONDS < FEW_CALLS * (double) cost ? Tier.OCCASIONAL : Tier.ABOVE_USUAL;
        }
        return attempts <= mostLight ? Tier.LIGHT : Tier.HEAVY;
    }

    /** Says whether the caller has been admitted in an earlier round too. */
    synchronized boolean admitted(Tier tier, long cost, int currentRound) {
        usualLevel += tier == Tier.USUAL ? (double) cost : 0;
        regularLevel += tier == Tier.LIGHT || tier == Tier.HEAVY ? 0 : (double) cost;
        boolean cameBack = currentRound > round && thisRound > 0;
        moveTo(currentRound);
        thisRound += (double) cost;
        return cameBack;
    }

    /**
     * Ends a round, and learns from the one before it.
     *
     * @param calmSeconds the calm time so far, faded like the tokens; 0 if that round was not calm
     */
    synchronized void endRound(int ended, double calmSeconds) {
        moveTo(ended);
        if (calmSeconds > 0) {
            faded = faded * USUAL_KEPT + lastRound;
            usualRate = faded / calmSeconds;
            recentRate = recentRate * RECENT_KEPT + (1 - RECENT_KEPT) * lastRound / ROUND_SECONDS;
            heardRate *= USUAL_KEPT;
        }
    }

    synchronized void heard(double rate) {
        heardRate = Math.max(heardRate, rate);
    }

    synchronized double usualRate() {
        return Math.max(usualRate, heardRate);
    }

    /** About the tokens that the caller was admitted in the last ten calm minutes. */
    synchronized double weight() {
        return Math.max(faded, heardRate * USUAL_SECONDS);
    }

    /** As {@link #weight}, with the tokens that are still to be learnt from. */
    synchronized double worth() {
        return weight() + thisRound + lastRound;
    }

    /** Whether forgetting it would hide nothing but a few calls. */
    synchronized boolean isQuiet(double lightRate, long nowNanos) {
        return attempts - lightRate * (double) (nowNanos - atNanos) * 1e-9 <= 1;
    }

    boolean isRegular() {
        return regular;
    }

    void becomeRegular() {
        regular = true;
    }

    private void moveTo(int currentRound) {
        if (currentRound > round) {
            lastRound = currentRound == round + 1 ? thisRound : 0;
            thisRound = 0;
            round = currentRound;
        }
    }
}
