package dev.ratelimit.runtime.store.cluster.cache;

import dev.ratelimit.runtime.store.BucketKey;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.infinispan.conflict.EntryMergePolicy;
import org.infinispan.container.entries.CacheEntry;
import org.infinispan.container.entries.ImmortalCacheEntry;
import org.jspecify.annotations.Nullable;

/**
 * When a split heals, {@linkplain StoredState#merge merges} each bucket's copies.
 *
 * <p>Infinispan drops its own write of the result if the bucket was written during the merge, on the grounds that such a write
 * is newer. But each owner applies our writes to its own copy, so the copies would stay apart. Each owner therefore also
 * merges the result into its copy.
 */
final class MergedCopies implements EntryMergePolicy<BucketKey, StoredState> {

    private final Consumer<RestoreBatch> owners;

    MergedCopies(Consumer<RestoreBatch> owners) {
        this.owners = owners;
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
        StoredState merged = copies.stream()
                .map(CacheEntry::getValue)
                .reduce(StoredState::merge)
                .orElseThrow();
        owners.accept(new RestoreBatch(Map.of(key, merged), false));
        return new ImmortalCacheEntry(key, merged);
    }
}
