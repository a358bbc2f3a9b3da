package dev.ratelimit.runtime.bucket;

import java.util.List;
import java.util.stream.Stream;

/**
 * The part of a bucket's state that taking tokens does not change.
 *
 * @param era changes when earlier receipts lose their worth: at creation, a reset or a lease
 * @param givenBack the tokens asked back so far in this era
 * @param stamps of the newest writes that settled something, in rising order
 * @param pausedUntilNanos every call before this time is refused
 * @param pausedByCode whether the application asked for that pause. If not, it is a lockout
 */
public record History(long era, long givenBack, List<Long> stamps, long pausedUntilNanos, boolean pausedByCode) {

    static final int STAMPS_KEPT = 8;

    public History(long era, long givenBack, List<Long> stamps, long pausedUntilNanos) {
        this(era, givenBack, stamps, pausedUntilNanos, false);
    }

    static History startingAt(long era) {
        return new History(era, 0, List.of(), 0);
    }

    History nextEra(long nowNanos) {
        return new History(Math.max(era + 1, nowNanos), 0, stamps, pausedUntilNanos, pausedByCode);
    }

    History inEra(long other) {
        return new History(other, givenBack, stamps, pausedUntilNanos, pausedByCode);
    }

    History afterGivingBack(long tokens) {
        return new History(era, Math.min(Limit.FOREVER, givenBack + tokens), stamps, pausedUntilNanos, pausedByCode);
    }

    public History pausedUntil(long nanos, boolean byCode) {
        return new History(era, givenBack, stamps, nanos, byCode);
    }

    History withLongerPause(History other) {
        return other.pausedUntilNanos > pausedUntilNanos
                ? pausedUntil(other.pausedUntilNanos, other.pausedByCode)
                : this;
    }

    boolean hasSeen(long stamp) {
        return stamps.contains(stamp);
    }

    /** A stamp older than all that are kept may have been seen and forgotten. */
    boolean mayHaveSeen(long stamp) {
        return hasSeen(stamp) || (stamps.size() == STAMPS_KEPT && stamp < stamps.get(0));
    }

    History stamped(long stamp) {
        if (mayHaveSeen(stamp)) {
            return this;
        }
        List<Long> newest = Stream.concat(stamps.stream(), Stream.of(stamp))
                .sorted()
                .skip(stamps.size() == STAMPS_KEPT ? 1 : 0)
                .toList();
        return new History(era, givenBack, newest, pausedUntilNanos, pausedByCode);
    }
}
