package dev.ratelimit.runtime.bucket;

import java.math.BigInteger;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * A steady rate with its burst and its queue.
 *
 * @param count tokens that return in each period
 * @param periodNanos as written, not reduced: it tells a line's limits apart when the line changes
 * @param maxWaitNanos the longest wait, or {@link #FOREVER} if only the queue bounds it
 */
public record RateLimit(long count, long periodNanos, long burst, long queue, long maxWaitNanos) implements Limit {
    public RateLimit {
        if (count < 1 || periodNanos < 1 || burst < 1 || queue < 0 || maxWaitNanos < 0) {
            throw new IllegalArgumentException("A limit needs a positive count, period and burst");
        }
    }

    /** A token bucket. */
    public static RateLimit of(long count, Duration period, long burst) {
        return new RateLimit(count, period.toNanos(), burst, 0, FOREVER);
    }

    public RateLimit withQueue(long places) {
        return new RateLimit(count, periodNanos, burst, places, FOREVER);
    }

    public RateLimit withQueue(Duration longestWait) {
        long nanos = longestWait.toNanos();
        return new RateLimit(count, periodNanos, burst, leakedIn(nanos).roundedUp(), nanos);
    }

    /** The tokens that return in that time. */
    public Level leakedIn(long nanos) {
        return Level.ofProduct(nanos, count, periodNanos);
    }

    /** How long until {@code level} has leaked down to {@code tokens}, rounded up. */
    public long nanosToFall(Level level, long tokens) {
        long whole = level.whole() - tokens;
        return whole < 0 ? 0 : Wide.divideUp(whole, periodNanos, level.part(), count);
    }

    /** How long the whole burst takes to return. */
    public long refillNanos() {
        return nanosToFall(Level.of(burst, periodNanos), 0);
    }

    @Override
    public long windowNanos(long nowNanos) {
        return refillNanos();
    }

    @Override
    public Window window(long nowNanos) {
        long second = TimeUnit.SECONDS.toNanos(1);
        Window ofBurst = Limit.super.window(nowNanos);
        Level returning = leakedIn(Math.min(FOREVER / second, ofBurst.seconds()) * second);
        double exact = (double) returning.whole() + (double) returning.part() / (double) periodNanos;
        if ((double) burst >= 0.99 * exact) {
            return ofBurst;
        }
        if ((double) returning.whole() >= 0.99 * exact) {
            return new Window(returning.whole(), ofBurst.seconds());
        }
        // The next number of seconds in which a whole number of tokens returns.
        long step = periodNanos
                / Wide.product(count, second)
                        .gcd(BigInteger.valueOf(periodNanos))
                        .longValue();
        long seconds = Math.min(FOREVER / second, (ofBurst.seconds() + step - 1) / step * step);
        return new Window(leakedIn(seconds * second).whole(), seconds);
    }

    @Override
    public Limit part(int some, int all) {
        return new RateLimit(
                count,
                Wide.divideUp(periodNanos, all, 0, some),
                Math.max(1, burst * some / all),
                queues() ? Math.max(1, queue * some / all) : 0,
                maxWaitNanos);
    }
}
