package dev.ratelimit.runtime.store.remote;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What an adapter has to provide for one kind of server. It translates the failures that it can tell apart into a {@link
 * ServerException}. Its {@code toString} names the server in the log.
 */
public interface RemoteServer {

    Duration NO_END = Duration.ofSeconds(-1);

    /** The server keeps two sets of entries for an application. */
    enum Space {
        /** Global buckets, the list of nodes and the board. They are never evicted. */
        GLOBAL,
        PER_KEY
    }

    /** @param version changes with every write; 0 on a server that compares the value */
    @SuppressWarnings("ArrayRecordComponent")
    record Entry(byte[] value, long version) {}

    /** The entries of one space. Both methods block. */
    interface Entries {
        /** An estimate. */
        long count();

        /** Asks about the key and value of every so-manyth entry, and removes it if the answer is yes, unless it has changed meanwhile. */
        void removeIf(long oneIn, BiPredicate<byte[], byte[]> unwanted);
    }

    record Time(long unixMillis, long roundTripNanos) {}

    /** Creates what the server lacks. It blocks, and is called first, and again after every failure. */
    void connect();

    /** The server's wall clock. It blocks, and fails if anything that {@link #connect} has created is gone. */
    Time time();

    CompletableFuture<@Nullable Entry> read(Space space, byte[] key);

    /** Stores the value, unless the entry is no longer the one that was read, and says whether it did. */
    CompletableFuture<Boolean> replace(Space space, byte[] key, @Nullable Entry read, byte[] value, Duration lifespan);

    /** The server must not evict any by itself. */
    Entries entries(Space space);

    /** The application's client stays open. */
    default void close() {}
}
