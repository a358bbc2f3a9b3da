package dev.ratelimit.runtime.store.hotrod;

import dev.ratelimit.runtime.store.remote.RemoteServer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;
import org.infinispan.client.hotrod.RemoteCache;
import org.infinispan.client.hotrod.ServerStatistics;

/** All entries of one cache on an Infinispan Server. */
record CacheEntries(RemoteCache<byte[], byte[]> cache) implements RemoteServer.Entries {
    private static final int BATCH = 1000;

    @Override
    public long count() {
        ServerStatistics statistics = cache.serverStatistics();
        return Math.max(
                0,
                Long.parseLong(Objects.requireNonNullElse(
                        statistics.getStatistic(ServerStatistics.CLUSTER_APPROXIMATE_ENTRIES_UNIQUE),
                        statistics.getStatistic(ServerStatistics.APPROXIMATE_ENTRIES_UNIQUE))));
    }

    @Override
    public void removeIf(long oneIn, BiPredicate<byte[], byte[]> unwanted) {
        Deque<CompletableFuture<?>> removals = new ArrayDeque<>();
        try (var entries = cache.retrieveEntriesWithMetadata(null, BATCH)) {
            for (long seen = 0; entries.hasNext(); seen++) {
                var entry = entries.next();
                byte[] key = (byte[]) entry.getKey();
                // The client reads an empty value as null.
                byte[] value = entry.getValue().getValue() instanceof byte[] bytes ? bytes : new byte[0];
                if (seen % oneIn == 0 && unwanted.test(key, value)) {
                    removals.add(
                            cache.removeWithVersionAsync(key, entry.getValue().getVersion()));
                }
                if (removals.size() > BATCH) {
                    removals.remove().join();
                }
            }
        }
        removals.forEach(CompletableFuture::join);
    }
}
