package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.infinispan.Cache;
import org.infinispan.conflict.EntryMergePolicy;
import org.infinispan.container.entries.CacheEntry;
import org.infinispan.container.entries.ImmortalCacheEntry;
import org.jspecify.annotations.Nullable;

/**
 * When a split heals, keeps the most used of each bucket's copies.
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
    @SuppressWarnings("unchecked")
    public @Nullable CacheEntry<BucketKey, StoredState> merge(
            @Nullable CacheEntry<BucketKey, StoredState> preferred, List<CacheEntry<BucketKey, StoredState>> others) {
        List<CacheEntry<BucketKey, StoredState>> copies = Stream.concat(Stream.ofNullable(preferred), others.stream())
                .filter(entry -> entry != null && entry.getValue() != null)
                .toList();
        if (copies.isEmpty()) {
            return null;
        }
        BucketKey key = copies.get(0).getKey();
        StoredState winner = copies.stream()
                .map(CacheEntry::getValue)
                .reduce(StoredState::mostUsed)
                .orElseThrow();
        cache.get().putAsync(key, winner);
        return new ImmortalCacheEntry(key, winner);
    }
}
