package dev.ratelimit.runtime.limiter;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.RateLimit;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A log of admitted calls, to hold against the promise. */
public final class Admissions {

    private final List<long[]> log = new ArrayList<>();

    public synchronized void add(long nanos, long cost) {
        log.add(new long[] {nanos, cost});
    }

    public synchronized long total() {
        return log.stream().mapToLong(entry -> entry[1]).sum();
    }

    /** The most by which any window exceeds rate × (T + slack) + burst, in tokens rounded up; 0 if none does. */
    public synchronized long excess(Limit kind, long slackNanos) {
        RateLimit limit = (RateLimit) kind;
        log.sort(Comparator.comparingLong(entry -> entry[0]));
        BigInteger period = BigInteger.valueOf(limit.periodNanos());
        BigInteger count = BigInteger.valueOf(limit.count());
        BigInteger level = BigInteger.ZERO;
        BigInteger highest = BigInteger.ZERO;
        long last = 0;
        for (long[] entry : log) {
            level = level.subtract(count.multiply(BigInteger.valueOf(entry[0] - last)))
                    .max(BigInteger.ZERO)
                    .add(period.multiply(BigInteger.valueOf(entry[1])));
            highest = highest.max(level);
            last = entry[0];
        }
        BigInteger allowed =
                period.multiply(BigInteger.valueOf(limit.burst())).add(count.multiply(BigInteger.valueOf(slackNanos)));
        return highest.subtract(allowed)
                .max(BigInteger.ZERO)
                .add(period)
                .subtract(BigInteger.ONE)
                .divide(period)
                .longValueExact();
    }
}
