package dev.ratelimit.runtime.store.remote;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.store.codec.FormatException;
import dev.ratelimit.runtime.store.room.EvictableBuckets;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** The per-key buckets on a server, for eviction. */
final class ServerBuckets implements EvictableBuckets {
    private final Connection connection;
    private volatile long lastCount;

    ServerBuckets(Connection connection) {
        this.connection = connection;
    }

    long lastCount() {
        return lastCount;
    }

    /** Blocks. */
    @Override
    public long count() {
        lastCount = connection.server.perKeyEntries().count();
        return lastCount;
    }

    @Override
    public void dropIf(long oneIn, Predicate<Held> unwanted) {
        AtomicLong seen = new AtomicLong();
        connection.server.perKeyEntries().removeIf((key, value) -> {
            try {
                BucketState state = seen.getAndIncrement() % oneIn == 0 ? Codec.decodeState(value) : null;
                return state != null
                        && unwanted.test(
                                new Held(BucketKey.of(key), state, Codec.decodeDrained(value), state.atNanos()));
            } catch (FormatException ofANewerRelease) {
                return false;
            }
        });
    }
}
