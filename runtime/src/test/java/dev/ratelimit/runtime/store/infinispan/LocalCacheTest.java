package dev.ratelimit.runtime.store.infinispan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.LocalStore;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LocalCacheTest {

    private static final int MAX_KEYS = 200;

    @Test
    void holdsReferencesAndRemovesOnlyTheOneNamed() {
        try (LocalCache cache = LocalCache.start(MAX_KEYS)) {
            Map<BucketKey, LocalStore.Cell> map = cache.perKey();
            BucketKey key = BucketKey.perKey(1, 2);
            LocalStore.Cell cell = new LocalStore.Cell();

            assertThat(map.putIfAbsent(key, cell)).isNull();
            assertThat(map.putIfAbsent(key, new LocalStore.Cell())).isSameAs(cell);
            assertThat(map.remove(key, new LocalStore.Cell())).isFalse();
            assertThat(map.entrySet().iterator().next().getValue()).isSameAs(cell);
            assertThat(map.remove(key, cell)).isTrue();
            assertThat(map.get(key)).isNull();
            assertThat(cache.evictions()).isZero();
        }
    }

    @Test
    void aFloodStaysWithinTheBoundAndSparesAKeyInUse() {
        try (LocalCache cache = LocalCache.start(MAX_KEYS)) {
            Map<BucketKey, LocalStore.Cell> map = cache.perKey();
            BucketKey busy = BucketKey.perKey(1, 2);
            LocalStore.Cell cell = new LocalStore.Cell();
            map.put(busy, cell);

            Random random = new Random(3);
            for (int i = 0; i < 10 * MAX_KEYS; i++) {
                map.putIfAbsent(BucketKey.perKey(random.nextLong(), 0), new LocalStore.Cell());
                if (i % 20 == 0) {
                    assertThat(map.get(busy)).isSameAs(cell);
                }
            }

            assertThat(map.size()).isEqualTo(MAX_KEYS);
            assertThat(cache.evictions()).isEqualTo(9 * MAX_KEYS + 1);
        }
    }
}
