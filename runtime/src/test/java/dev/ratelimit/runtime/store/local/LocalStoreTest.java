package dev.ratelimit.runtime.store.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LocalStoreTest {
    private static final int MAX_KEYS = 200;
    private static final Limits ONE_A_DAY = Rules.limits("1/d");

    private final FakeTime time = new FakeTime();
    private final LocalStore store = new LocalStore(MAX_KEYS, time);

    private boolean take(BucketKey key) {
        BucketRef bucket = new BucketRef(key, ONE_A_DAY, OnStoreFailure.LOCAL);
        return store.take(bucket, Op.Take.of(1), time.nanos(), time.nanos()).join() instanceof Decision.Granted;
    }

    @Test
    void aSweepDropsOnlyWhatHasRefilledAndIsNoEviction() {
        take(BucketKey.perKey(1, 2));
        time.advance(Duration.ofHours(25).toNanos());
        take(BucketKey.perKey(3, 4));
        store.sweep();
        assertThat(store.status().keys()).isOne();
        assertThat(take(BucketKey.perKey(3, 4))).isFalse();
        assertThat(store.status().evictions()).isZero();
    }

    @Test
    void quotasAndLockoutsOutliveAFloodAndLeaveItRoom() {
        Rules monthly = Rules.of("5 per calendar month", "unlimited");
        Rules login = Rules.of("login", "5/m", "unlimited");
        Limiter limiter = Rules.limiter(store, time, time);
        for (int user = 0; user < 60; user++) {
            limiter.acquire(List.of(monthly.request(user, 3)), Origin.NOWHERE);
            store.apply(login.bucket(user, time), new Op.Lock(FakeTime.SECOND * 3600, false), InProgress.NONE);
        }
        Random random = new Random(3);

        for (int i = 0; i < 50 * MAX_KEYS; i++) {
            BucketKey key = BucketKey.perKey(random.nextLong(), 0);
            assertThat(List.of(take(key), take(key), take(key))).containsExactly(true, false, false);
        }

        store.evictor().trim();
        assertThat(store.status().keys()).isLessThanOrEqualTo(MAX_KEYS);
        for (int user = 0; user < 60; user++) {
            assertThat(Stream.of(monthly.request(user, 2), monthly.request(user, 1), login.request(user, 1))
                            .map(request -> limiter.acquire(List.of(request), Origin.NOWHERE)
                                            .join()
                                    instanceof LimitResult.Admitted))
                    .containsExactly(true, false, false);
        }
    }

    @Test
    void aFloodStaysWithinTheBoundAndSparesAKeyInUse() {
        BucketKey busy = BucketKey.perKey(1, 2);
        take(busy);
        Random random = new Random(3);
        for (int i = 0; i < 10 * MAX_KEYS; i++) {
            time.advance(FakeTime.MILLI);
            take(BucketKey.perKey(random.nextLong(), 0));
            assertThat(store.status().keys()).isLessThanOrEqualTo(MAX_KEYS + MAX_KEYS / 4 + 1);
            if (i % 20 == 0) {
                assertThat(take(busy)).isFalse();
            }
        }
        store.evictor().trim();
        assertThat(store.status().keys()).isBetween(MAX_KEYS * 7L / 8, (long) MAX_KEYS);
        assertThat(store.status().evictions())
                .isEqualTo(10 * MAX_KEYS + 1 - store.status().keys());
    }

    @Test
    void bucketsThatAreOverHalfUsedOutliveAnyFloodOfLightlyUsedKeys() {
        Rules rules = Rules.of("10/d", "unlimited");
        IntStream.range(0, 140).forEach(user -> store.take(rules.bucket(user, time), Op.Take.of(6), 0, 0));

        for (int i = 1000; i < 20 * MAX_KEYS; i++) {
            time.advance(FakeTime.MILLI);
            store.take(rules.bucket(i, time), Op.Take.of(5), time.nanos(), 0);
        }

        assertThat(IntStream.range(0, 140))
                .allMatch(user -> store.knownRefusal(rules.bucket(user, time), Op.Take.of(5), time.nanos()) != null);
    }

    @Test
    void aBucketThatHadRoomIsKnownToRefuseOnceItsLimitIsLowered() {
        FakeTime clock = new FakeTime();
        LocalStore alone = new LocalStore(10, clock);
        alone.take(Rules.of("1000/h", "unlimited").bucket(0, clock), Op.Take.of(100), 0, 0)
                .join();

        assertThat(alone.knownRefusal(Rules.of("10/h", "unlimited").bucket(0, clock), Op.Take.of(1), 0))
                .isNotNull();
    }
}
