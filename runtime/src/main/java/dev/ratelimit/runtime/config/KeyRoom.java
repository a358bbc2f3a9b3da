package dev.ratelimit.runtime.config;

import org.jspecify.annotations.Nullable;

/** How many buckets a heap holds. */
public final class KeyRoom {
    /** A bucket with one limit on a single node, which is the largest kind of entry. */
    private static final long BYTES_PER_KEY = 300;

    static final long LARGEST_DEFAULT = 1_000_000;

    private KeyRoom() {}

    static long defaultFor(long heapBytes) {
        return Math.min(LARGEST_DEFAULT, heapBytes / 4 / BYTES_PER_KEY);
    }

    /** Null if the buckets leave a quarter of the heap to the application. */
    public static @Nullable String warning(long maxKeys, long heapBytes) {
        long needed = maxKeys * BYTES_PER_KEY;
        return needed <= heapBytes / 4 * 3
                ? null
                : ("quarkus.rate-limit.store.max-keys=%d takes about %d MB, and the heap has %d MB. Many callers would cause an"
                                + " OutOfMemoryError. Raise -Xmx, or remove the property to get %d")
                        .formatted(maxKeys, needed >> 20, heapBytes >> 20, defaultFor(heapBytes));
    }
}
