package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.bucket.Limits;
import java.time.Duration;

/**
 * How long a call waits for a cluster or a server.
 *
 * @param fast for limits that can be divided between nodes, so that the fallback is nearly exact
 * @param exact for all others. It outlasts a pause for garbage collection, since one extra guess at a password matters
 */
public record Timeouts(Duration fast, Duration exact) {
    public static Timeouts both(Duration timeout) {
        return new Timeouts(timeout, timeout);
    }

    public long nanosFor(Limits limits) {
        return (limits.canHaveShares() ? fast : exact).toNanos();
    }
}
