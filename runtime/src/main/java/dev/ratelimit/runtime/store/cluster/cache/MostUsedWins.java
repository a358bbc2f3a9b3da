package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.infinispan.conflict.EntryMergePolicy;
import org.infinispan.container.entries.CacheEntry;
import org.jspecify.annotations.Nullable;

/** When a split heals, keeps the copy of each bucket that takes longest to refill. */
final class MostUsedWins implements EntryMergePolicy<BucketKey, StoredState> {

    @Override
    public @Nullable CacheEntry<BucketKey, StoredState> merge(
            @Nullable CacheEntry<BucketKey, StoredState> preferred, List<CacheEntry<BucketKey, StoredState>> others) {
        return Stream.concat(Stream.ofNullable(preferred), others.stream())
                .filter(entry -> entry != null && entry.getValue() != null)
                .max(Comparator.comparingLong(entry -> entry.getValue().emptyAtNanos()))
                .orElse(null);
    }
}
