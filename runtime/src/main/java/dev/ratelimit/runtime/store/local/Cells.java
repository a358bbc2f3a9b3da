package dev.ratelimit.runtime.store.local;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The cells in which a single node holds its buckets. Global buckets are never evicted. Beyond {@code store.max-keys} others, the least
 * often used goes, unless it {@linkplain BucketState#lasts lasts}. It is then set apart, where there is room for three quarters as many again.
 * The cache does not shrink for those: Caffeine would then evict each new key at once.
 *
 * <p>Any thread may use it. The cache sets a cell apart under the same lock under which it adds one, so a key never has two cells. A cell
 * never moves back, so a visit misses none.
 */
final class Cells {

    private final ConcurrentMap<BucketKey, AtomicReference<@Nullable BucketState>> global = new ConcurrentHashMap<>();
    private final ConcurrentMap<BucketKey, AtomicReference<@Nullable BucketState>> setApart = new ConcurrentHashMap<>();
    private final ConcurrentMap<BucketKey, AtomicReference<@Nullable BucketState>> evictable;
    private final LongAdder evictions = new LongAdder();
    private final long maxKeys;

    Cells(long maxKeys, Clock clock) {
        this.maxKeys = maxKeys;
        this.evictable = Caffeine.newBuilder()
                .maximumSize(maxKeys)
                .executor(Runnable::run)
                .<BucketKey, AtomicReference<@Nullable BucketState>>evictionListener(
                        (key, cell, cause) -> evicted(requireNonNull(key), requireNonNull(cell), clock.nanos()))
                .build()
                .asMap();
    }

    /** Reading counts as use. */
    @Nullable
    AtomicReference<@Nullable BucketState> find(BucketKey key) {
        var cell = (key.isGlobal() ? global : evictable).get(key);
        return cell != null ? cell : setApart.get(key);
    }

    @SuppressWarnings("NullAway")
    AtomicReference<@Nullable BucketState> findOrAdd(BucketKey key) {
        while (true) {
            var cell = (key.isGlobal() ? global : evictable)
                    .computeIfAbsent(key, absent -> setApart.containsKey(absent) ? null : new AtomicReference<>());
            cell = cell != null ? cell : setApart.get(key);
            if (cell != null) {
                return cell;
            }
        }
    }

    void remove(BucketKey key, AtomicReference<@Nullable BucketState> cell) {
        evictable.remove(key, cell);
        setApart.remove(key, cell);
    }

    /** A key may come twice. */
    void forEach(BiConsumer<BucketKey, AtomicReference<@Nullable BucketState>> action) {
        List.of(global, evictable, setApart).forEach(cells -> cells.forEach(action));
    }

    void clear() {
        List.of(global, evictable, setApart).forEach(Map::clear);
    }

    /** The per-key ones. */
    long size() {
        return evictable.size() + (long) setApart.size();
    }

    long evictions() {
        return evictions.sum();
    }

    private void evicted(BucketKey key, AtomicReference<@Nullable BucketState> cell, long nowNanos) {
        BucketState state = cell.get();
        if (state != null && state.lasts(nowNanos) && setApart.size() < maxKeys / 4 * 3) {
            setApart.put(key, cell);
        } else {
            evictions.increment();
        }
    }
}
