package dev.ratelimit.runtime.limiter.fair;

/** How much of the global bucket a call may use. The later tiers are refused first. */
public enum Tier {
    /** A regular caller, within their usual rate. */
    USUAL(0),
    /** A regular caller who calls too seldom to have a steady rate. */
    OCCASIONAL(6),
    /** A regular caller, somewhat above their usual rate. */
    ABOVE_USUAL(9),
    /** Any other caller who asks for little. */
    LIGHT(13),
    HEAVY(20);

    private final int reservedPercent;

    Tier(int reservedPercent) {
        this.reservedPercent = reservedPercent;
    }

    /** The part of the bucket that is kept from this tier. */
    public int reservedPercent() {
        return reservedPercent;
    }
}
