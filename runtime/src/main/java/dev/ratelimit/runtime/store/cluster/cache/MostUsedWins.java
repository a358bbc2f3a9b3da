package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.infinispan.Cache;
import org.infinispan.conflict.EntryMergePolicy;
import org.infinispan.container.entries.CacheEntry;
import org.jspecify.annotations.Nullable;

/**
 * When a split heals, keeps the copy of each bucket that takes longest to refill.
 *
 * <p>Infinispan drops its own write of the winner if the bucket was written during the merge, on the grounds that such a write
 * is newer. But each owner applies our writes to its own copy, so the copies would stay apart. The winner is therefore also
 * written as an ordinary entry. That forgets the calls between the reading of the copies and this write.
 */
final class MostUsedWins implements EntryMergePolicy<BucketKey, StoredState> {

    private final Supplier<Cache<BucketKey, StoredState>> cache;

    MostUsedWins(Supplier<Cache<BucketKey, StoredState>> cache) {
        this.cache = cache;
    }

    @Override
    public @Nullable CacheEntry<BucketKey, StoredState> merge(
            @Nullable CacheEntry<BucketKey, StoredState> preferred, List<CacheEntry<BucketKey, StoredState>> others) {
        CacheEntry<BucketKey, StoredState> winner = Stream.concat(Stream.ofNullable(preferred), others.stream())
                .filter(entry -> entry != null && entry.getValue() != null)
                .max(Comparator.comparingLong(entry -> entry.getValue().emptyAtNanos()))
                .orElse(null);
        if (winner != null) {
            cache.get().putAsync(winner.getKey(), winner.getValue());
        }
        return winner;
    }
}
