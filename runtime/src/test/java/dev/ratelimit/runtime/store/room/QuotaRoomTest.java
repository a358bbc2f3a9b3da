package dev.ratelimit.runtime.store.room;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.runtime.bucket.BucketUsage;
import dev.ratelimit.runtime.bucket.Decision;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.limiter.Grants;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.BucketRef;
import dev.ratelimit.runtime.store.OnStoreFailure;
import dev.ratelimit.runtime.store.file.LoggedLines;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** One node with room for a thousand buckets, and callers who each make three calls on a quota of five. */
class QuotaRoomTest {
    private static final Rules API = Rules.of("api", "5 per calendar month", "unlimited");
    private static final Rules OTHER = Rules.of("other", "5 per calendar month", "unlimited");

    private final FakeTime time = new FakeTime();
    private final LocalStore store = new LocalStore(1000, time);
    private final CheckedQuotas buckets =
            new CheckedQuotas(store, store.evictor().quotaRoom(), () -> false);

    private List<BucketRef> callers(Rules rules, int first, int count, boolean loggedIn) {
        return IntStream.range(first, first + count)
                .mapToObj(caller ->
                        rules.policy().bucket(rules.key(caller), rules.policy().perKeyLimits(), loggedIn, time))
                .toList();
    }

    /** The calls that pass. */
    private long call(List<BucketRef> callers) {
        long passed = 0;
        for (BucketRef caller : callers) {
            for (int i = 0; i < 3; i++) {
                passed += buckets.take(caller, Op.Take.of(1), time.nanos(), time.nanos())
                        .handle((decision, failure) -> decision instanceof Decision.Granted ? 1 : 0)
                        .join();
            }
            time.advance(FakeTime.MILLI);
            store.evictor().trim();
        }
        return passed;
    }

    /** The counts that are not withheld. */
    private List<Long> counts(List<BucketRef> callers) {
        return callers.stream()
                .map(caller ->
                        BucketUsage.after(caller.limits(), () -> buckets.apply(caller, new Op.Read(), InProgress.NONE)))
                .filter(usage -> !usage.isCompletedExceptionally())
                .map(usage -> usage.join().used())
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"LOCAL, true", "ALLOW, true", "REJECT, false"})
    void callersWithoutRoomMeetOnStoreFailureAndNoCountIsWrong(OnStoreFailure what, boolean theyPass) {
        List<BucketRef> users = callers(API.whenStoreFails(what), 0, 1200, true);

        try (LoggedLines log = new LoggedLines()) {
            long passed = call(users);

            List<Long> counts = counts(users);
            assertThat(counts).containsOnly(3L).hasSizeBetween(880, 1000);
            assertThat(passed).isEqualTo(3L * (theyPass ? 1200 : counts.size()));
            assertThat(buckets.callsWithoutRoom()).isEqualTo(3L * (1200 - counts.size()));
            assertThat(log.at("ERROR")).singleElement().asString().contains("store.max-keys");
        }
    }

    @Test
    void aCallerWithoutRoomIsStillLimitedAndOneWithACountGoesOnCounting() {
        List<BucketRef> users = callers(API, 0, 1200, true);

        assertThat(List.of(call(users), call(users.subList(1199, 1200)), call(users.subList(0, 1))))
                .containsExactly(3600L, 2L, 2L);
        assertThat(counts(users.subList(0, 2))).containsExactly(5L, 3L);
    }

    @Test
    void anonymousCallersLeaveRoomForUsersAndForAnotherPolicy() {
        call(callers(API, 0, 20_000, false));
        List<BucketRef> others = callers(OTHER, 100_000, 30, false);
        List<BucketRef> users = callers(API, 200_000, 400, true);
        call(others);
        call(users);

        assertThat(counts(others)).hasSize(30).containsOnly(3L);
        assertThat(counts(users)).hasSize(400).containsOnly(3L);
        assertThat(store.status().keys()).isLessThanOrEqualTo(1500);
    }

    @Test
    void onePolicysUsersLeaveRoomForAnothers() {
        call(callers(API, 0, 5000, true));
        List<BucketRef> others = callers(OTHER, 100_000, 60, true);
        call(others);

        assertThat(counts(others)).hasSize(60).containsOnly(3L);
    }

    @ParameterizedTest
    @EnumSource(OnStoreFailure.class)
    void aCallerWithRoomKeepsItInTheNextPeriod(OnStoreFailure what) {
        List<BucketRef> users = callers(API.whenStoreFails(what), 0, 1200, true);
        call(users);
        time.advance(Duration.ofDays(32).toNanos());
        store.evictor().trim();
        long withoutRoom = buckets.callsWithoutRoom();

        assertThat(call(users.subList(0, 100))).isEqualTo(300);

        assertThat(buckets.callsWithoutRoom()).isEqualTo(withoutRoom);
        assertThat(counts(users.subList(0, 100))).hasSize(100).containsOnly(3L);
    }

    @Test
    void aGrantIsRefusedIfItCouldBeEvicted() {
        List<BucketRef> users = callers(API, 0, 1200, true);
        call(users);
        Grants grants = new Grants(buckets);

        assertThat(grants.add(users.get(0), 10, "order-7")).isCompletedWithValue(true);
        assertThatThrownBy(grants.add(users.get(1199), 10, "order-8")::join)
                .hasCauseInstanceOf(StoreUnavailableException.class);
        assertThatThrownBy(grants.add(callers(API, 5000, 1, true).get(0), 10, "order-9")::join)
                .hasCauseInstanceOf(StoreUnavailableException.class);
        assertThat(call(users.subList(1199, 1200))).isEqualTo(2);
    }

    @Test
    void thereIsRoomAgainOnceThePeriodForInvoicesIsOver() {
        call(callers(API, 0, 1200, true));
        time.advance(Duration.ofDays(63).toNanos());
        store.sweep();
        store.evictor().trim();

        List<BucketRef> last = callers(API, 1100, 200, true);
        call(last);

        assertThat(counts(last)).hasSize(200).containsOnly(3L);
    }
}
