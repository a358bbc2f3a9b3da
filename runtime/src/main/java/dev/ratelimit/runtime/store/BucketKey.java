package dev.ratelimit.runtime.store;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The name of a bucket: 128 bits of a digest, so its size does not depend on what the caller sent. The lowest bit marks
 * a global bucket, which is never evicted.
 */
public record BucketKey(long high, long low) implements Comparable<BucketKey> {
    public static final int BYTES = 16;

    public static BucketKey perKey(long high, long low) {
        return new BucketKey(high, low & ~1L);
    }

    public static BucketKey global(long high, long low) {
        return new BucketKey(high, low | 1L);
    }

    /** Reads the first 16 bytes. */
    public static BucketKey of(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new BucketKey(buffer.getLong(), buffer.getLong());
    }

    public byte[] toBytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
    }

    public boolean isGlobal() {
        return (low & 1) == 1;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BucketKey that && high == that.high && low == that.low;
    }

    /** Part of the stored format: it decides which nodes own the bucket. */
    @Override
    public int hashCode() {
        return (int) (high >>> 32);
    }

    @Override
    public int compareTo(BucketKey other) {
        return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
    }
}
