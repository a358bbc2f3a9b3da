package dev.ratelimit.bench;

import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A policy that both sides are given. */
enum Work {
    KEYS(new Rate(100, 1), Rate.AMPLE),
    /** As {@link #KEYS}, with fair use. */
    FAIR(new Rate(100, 1), Rate.AMPLE),
    PER_KEY(new Rate(100, 1), null),
    HOT(null, Rate.AMPLE),
    FLOOD(new Rate(100, 1), null),
    /** Never reached, even by a single key on one node. */
    AMPLE(Rate.AMPLE, null),
    /** So slow that no entry is dropped while the heap is measured. */
    SLOW(new Rate(2, 86_400), null),
    /** Never reached, and so slow that every bucket is saved. */
    YEARLY(new Rate(1000, 365 * 86_400), Rate.AMPLE),
    /** The slowest that has local shares, so that their records last while the heap is measured. */
    MINUTE(new Rate(60, 60), null);

    /** The burst is the count. */
    record Rate(long count, long seconds) {
        static final Rate AMPLE = new Rate(100_000_000, 1);

        @Override
        public String toString() {
            return count + "/" + seconds + "s";
        }
    }

    @SuppressWarnings("ImmutableEnumChecker")
    final @Nullable Rate perKey;

    @SuppressWarnings("ImmutableEnumChecker")
    final @Nullable Rate global;

    Work(@Nullable Rate perKey, @Nullable Rate global) {
        this.perKey = perKey;
        this.global = global;
    }

    String policy() {
        return name().toLowerCase(Locale.ROOT);
    }

    static String[] callers(int count) {
        return IntStream.range(0, count).mapToObj(i -> "caller-" + i).toArray(String[]::new);
    }
}
