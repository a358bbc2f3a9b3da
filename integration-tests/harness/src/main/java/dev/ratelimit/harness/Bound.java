package dev.ratelimit.harness;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/**
 * The promise, as a client can check it: no window of length T admits more than rate × T + burst. It shares no code with
 * the limiter.
 */
public record Bound(long perSecond, long burst) {

    private static final long NANOS_PER_SECOND = 1_000_000_000;

    /** A stretch of time, what it admitted, and the most that it may. */
    public record Window(Duration length, long admitted, long allowed) {

        public boolean withinBound() {
            return admitted <= allowed;
        }
    }

    public long allowedIn(Duration window) {
        return allowedIn(window.toNanos());
    }

    /**
     * The window that comes closest to the bound, or is furthest over it, from trying every pair of admitted calls.
     *
     * <p>A window counts the calls that were both sent and answered in it, since those were certainly decided in it. So
     * slow answers never make a correct limiter look wrong, and no tolerance is needed.
     */
    public Window tightestWindow(Calls calls) {
        List<Call> admitted = calls.all().stream()
                .filter(Call::admitted)
                .sorted(Comparator.comparingLong(Call::answeredNanos))
                .toList();
        Window tightest = new Window(Duration.ZERO, 0, burst);
        for (Call first : admitted) {
            long count = 0;
            for (Call last : admitted) {
                if (last.sentNanos() >= first.sentNanos()) {
                    count++;
                    long nanos = last.answeredNanos() - first.sentNanos();
                    if (allowedIn(nanos) - count < tightest.allowed() - tightest.admitted()) {
                        tightest = new Window(Duration.ofNanos(nanos), count, allowedIn(nanos));
                    }
                }
            }
        }
        return tightest;
    }

    private long allowedIn(long nanos) {
        return Math.multiplyExact(perSecond, nanos) / NANOS_PER_SECOND + burst;
    }

    @Override
    public String toString() {
        return perSecond + "/s burst " + burst;
    }
}
