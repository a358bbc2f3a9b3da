package dev.ratelimit.runtime.bucket;

import java.util.concurrent.TimeUnit;

/** At most so many calls in progress at once. Each holds one slot, whatever it costs. */
public record Concurrency(long slots) implements Limit {
    /** Nobody knows when a call will end, so a refusal suggests this wait. */
    static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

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
        return new Concurrency(Math.max(1, slots * some / all));
    }

    @Override
    public boolean countsCalls() {
        return true;
    }
}
