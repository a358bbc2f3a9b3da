package dev.ratelimit.runtime.store.hotrod;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.infinispan.client.hotrod.Flag;
import org.infinispan.client.hotrod.MetadataValue;
import org.infinispan.client.hotrod.RemoteCache;
import org.jspecify.annotations.Nullable;

/** A cache on the server, whose entries change by compare-and-set. */
record VersionedCache(RemoteCache<byte[], byte[]> cache) {
    private static final long NO_IDLE_LIMIT = -1;

    CompletableFuture<@Nullable MetadataValue<byte[]>> read(byte[] key) {
        return cache.getWithMetadataAsync(key);
    }

    /** Answers false if the entry is no longer the one that was read. */
    CompletableFuture<Boolean> replace(
            byte[] key, @Nullable MetadataValue<byte[]> read, byte[] value, Duration lifespan) {
        long seconds = lifespan.toSeconds();
        return read != null
                ? cache.replaceWithVersionAsync(
                        key, value, read.getVersion(), seconds, TimeUnit.SECONDS, NO_IDLE_LIMIT, TimeUnit.SECONDS)
                // Without the flag, the answer is null whether or not the entry was absent.
                : cache.withFlags(Flag.FORCE_RETURN_VALUE)
                        .putIfAbsentAsync(key, value, seconds, TimeUnit.SECONDS)
                        .thenApply(Objects::isNull);
    }
}
