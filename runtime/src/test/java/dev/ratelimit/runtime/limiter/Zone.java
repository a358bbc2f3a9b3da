package dev.ratelimit.runtime.limiter;

/** A {@code limit_req} zone and the limit that translates it. */
record Zone(String rate, String options, String ours) {

    @Override
    public String toString() {
        return "rate=" + rate + " " + options + " as " + ours;
    }
}
