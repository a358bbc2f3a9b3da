package dev.ratelimit.runtime.store.remote;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.store.room.EvictableBuckets;
import java.util.function.Predicate;

/** The per-key buckets on a server, for eviction. One thread at a time counts them. */
final class ServerBuckets implements EvictableBuckets {
    private static final int COUNTING_ONE_IN = 30;

    private final Connection connection;
    private long nextCountSystemNanos = System.nanoTime();
    private long lastCountTookNanos;
    private volatile long lastCount;

    ServerBuckets(Connection connection) {
        this.connection = connection;
    }

    long lastCount() {
        return lastCount;
    }

    /**
     * Blocks. Some servers have to go through all their keys for it, so the slower counts are, the longer one is used. A single slow
     * count, as on a server that is cold or pauses, delays nothing.
     */
    @Override
    public long count() {
        long start = System.nanoTime();
        if (start - nextCountSystemNanos >= 0) {
            lastCount = connection.server.entries(RemoteServer.Space.PER_KEY).count();
            long tookNanos = System.nanoTime() - start;
            nextCountSystemNanos = start + Math.min(tookNanos, lastCountTookNanos) * COUNTING_ONE_IN;
            lastCountTookNanos = tookNanos;
        }
        return lastCount;
    }

    @Override
    public void dropIf(long oneIn, Predicate<Held> unwanted) {
        connection.server.entries(RemoteServer.Space.PER_KEY).removeIf(oneIn, (key, value) -> {
            try {
                BucketState state = Codec.decodeState(value);
                boolean goes =
                        unwanted.test(new Held(BucketKey.of(key), state, Codec.decodeDrained(value), state.atNanos()));
                if (goes) {
                    nextCountSystemNanos = System.nanoTime();
                }
                return goes;
            } catch (FormatException ofANewerRelease) {
                return false;
            }
        });
    }
}
