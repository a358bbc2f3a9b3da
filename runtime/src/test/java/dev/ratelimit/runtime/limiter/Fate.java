package dev.ratelimit.runtime.limiter;

/** What became of a call. */
record Fate(Arrival arrival, Kind kind, long waitedMillis) {

    /** The values of NGINX's {@code $limit_req_status}. */
    enum Kind {
        PASSED,
        DELAYED,
        REJECTED
    }
}
