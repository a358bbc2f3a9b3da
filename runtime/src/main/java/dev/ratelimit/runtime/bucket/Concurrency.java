package dev.ratelimit.runtime.bucket;

import java.util.concurrent.TimeUnit;

/** At most so many calls in progress at once. Each holds one slot, whatever it costs.
 *
 * @param places how many calls may wait for a slot on each node. The bucket itself knows nothing of them
 */
public record Concurrency(long slots, int places, long maxWaitNanos) implements Limit {
    public static final int MAX_PLACES = 10_000;

    /** Nobody knows when a call will end, so a refusal suggests this wait. */
    static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

    public Concurrency(long slots) {
        this(slots, 0, FOREVER);
    }

    @Override
    public long burst() {
        return slots;
    }

    @Override
    public long windowNanos(long nowNanos) {
        return 0;
    }

    @Override
    public Limit part(int some, int all) {
        return new Concurrency(Math.max(1, slots * some / all), places, maxWaitNanos);
    }

    @Override
    public boolean countsCalls() {
        return true;
    }
}
