package dev.ratelimit.runtime.bucket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.time.FakeTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Copies of one bucket that have grown apart, as owners and their files have them. */
class MergeTest {
    private static final Limits LIMITS = Rules.of("1000/d, 100000 per calendar month", "unlimited")
            .bucket(0, new FakeTime())
            .limits();

    private long now = FakeTime.SECOND;
    private long epoch = 1;

    private BucketState write(BucketState stored, Op op) {
        now += FakeTime.MILLI;
        Write write = new Write(LIMITS, now, now, false, List.of(op));
        return Codec.decodeState(
                Codec.encode(write.inEpoch(epoch).applyTo(stored).state()));
    }

    private BucketState inNewEpoch(BucketState stored, long tokens) {
        epoch = now;
        return write(stored, new Op.Debit(tokens));
    }

    private BucketState saved(BucketState state) {
        return state.restored(0, now);
    }

    private static long used(BucketState state) {
        return BucketUsage.of(new Bucket(state, LIMITS, state.atNanos()), LIMITS, 1)
                .used();
    }

    private static void assertMergesTo(long used, BucketState a, BucketState b) {
        assertThat(Stream.of(a.merge(b), b.merge(a), a.merge(b).merge(b).merge(a))
                        .map(MergeTest::used))
                .containsOnly(used);
    }

    @Test
    void callsThatWereCountedWhileTheRealBucketWasAwayAreAdded() {
        assertMergesTo(10, saved(inNewEpoch(null, 7)), inNewEpoch(null, 3));
    }

    @Test
    void callsThatWereCountedOnAnOldFileAreAddedToTheNewerOne() {
        BucketState early = inNewEpoch(null, 2);
        BucketState late = inNewEpoch(write(early, new Op.Debit(3)), 4);

        assertMergesTo(10, saved(late), inNewEpoch(saved(early), 1));
    }

    @Test
    void anOldFileTakesNoGiveBackBack() {
        BucketState before = inNewEpoch(null, 5);

        assertMergesTo(0, saved(before), write(before, new Op.GiveBack(before, 5, 0, 5)));
    }

    @Test
    void aWriteThatReachedOnlyABackupAndWasMadeAgainCountsOnce() {
        BucketState primary = inNewEpoch(null, 5);
        long ofTheSender = now;
        BucketState backup = saved(inNewEpoch(primary, 1));
        BucketState afterAnotherNode = inNewEpoch(primary, 1);
        epoch = ofTheSender;

        assertMergesTo(7, backup, write(afterAnotherNode, new Op.Debit(1)));
    }

    @Test
    void aCountWithoutEpochsIsNotAddedToItsOwnContinuation() {
        BucketState ofTheRelease = new Write(LIMITS, now, 1, false, List.of(new Op.Debit(5)))
                .applyTo(null)
                .state();

        assertMergesTo(7, ofTheRelease, inNewEpoch(ofTheRelease, 2));
        assertMergesTo(7, saved(ofTheRelease), inNewEpoch(ofTheRelease, 2));
    }

    @Test
    void aResetOutranksOlderCountsRatesAndLockoutsButNotLaterOnes() {
        BucketState locked = write(inNewEpoch(null, 900), new Op.Lock(now + 3600 * FakeTime.SECOND, false));
        BucketState reset = write(write(locked, new Op.Reset()), new Op.Debit(1));

        assertMergesTo(1, saved(locked), reset);
        for (BucketState merged : List.of(saved(locked).merge(reset), reset.merge(saved(locked)))) {
            assertThat(merged.pausedNanos(now)).isZero();
            assertThat(merged.levels().get(0).roundedUp()).isOne();
        }

        BucketState lockedAgain = write(inNewEpoch(null, 2), new Op.Lock(now + FakeTime.SECOND, false));
        assertMergesTo(3, saved(reset), lockedAgain);
        assertThat(lockedAgain.merge(saved(reset)).pausedNanos(now)).isPositive();
    }

    @Test
    void anUnlockOutranksOlderRatesAndLockoutsButNotLaterOnesOrCounts() {
        BucketState locked = write(inNewEpoch(null, 900), new Op.Lock(now + 3600 * FakeTime.SECOND, false));
        now += FakeTime.SECOND;
        BucketState unlocked = write(write(locked, new Op.Unlock()), new Op.Debit(1));

        for (BucketState merged :
                List.of(saved(locked).merge(unlocked), saved(unlocked).merge(saved(locked)))) {
            assertThat(List.of(merged.pausedNanos(now), merged.levels().get(0).roundedUp(), used(merged)))
                    .containsExactly(0L, 1L, 901L);
        }
        for (BucketState since : List.of(unlocked, inNewEpoch(null, 1))) {
            BucketState lockedAgain = write(since, new Op.Lock(now + FakeTime.SECOND, false));
            assertThat(lockedAgain
                            .merge(saved(unlocked).restored(FakeTime.MILLI / 2, now))
                            .pausedNanos(now))
                    .isPositive();
        }
    }

    @Test
    void aResetOutranksAnOldFileThatWasMergedIntoAFreshCopyFirst() {
        BucketState locked = write(inNewEpoch(null, 900), new Op.Lock(now + 3600 * FakeTime.SECOND, false));
        now += FakeTime.SECOND;
        BucketState reset = write(locked, new Op.Reset());

        BucketState merged = inNewEpoch(null, 1).merge(saved(locked)).merge(saved(reset));

        assertThat(List.of(merged.pausedNanos(now), used(merged))).containsExactly(0L, 1L);
    }

    @Test
    void anOutageAfterAResetCountsInACopyThatBeganLater() {
        BucketState reset = write(inNewEpoch(null, 5), new Op.Reset());
        Op.Add outage = new Op.Add(write(null, new Op.Debit(10)), now - 1);

        assertThat(used(write(inNewEpoch(null, 1).merge(saved(reset)), outage))).isEqualTo(11);
    }

    @Test
    void aResetOfABucketThatIsAwayOutranksItsFile() {
        BucketState away = saved(inNewEpoch(null, 900));
        epoch = now;

        assertMergesTo(0, away, write(null, new Op.Reset()));
    }

    @Test
    void anOutageCountsOnceHoweverOftenItIsReported() {
        BucketState stored = inNewEpoch(null, 5);
        Op.Add outage = new Op.Add(write(null, new Op.Debit(10)), now);
        BucketState reported = write(stored, outage);

        assertThat(used(write(saved(reported), outage))).isEqualTo(15);
        assertMergesTo(15, saved(reported), write(null, outage));
    }

    /** The cluster keeps losing the bucket and going on from nothing or from an old file. In the end all files are loaded. */
    @Test
    void everyCallCountsOnceInWhateverOrderTheFilesAreLoaded() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            List<BucketState> files = new ArrayList<>();
            BucketState live = null;
            long calls = 0;
            for (int step = 0; step < 25; step++) {
                int tokens = 1 + random.nextInt(9);
                int what = files.isEmpty() ? 0 : random.nextInt(5);
                BucketState file = files.isEmpty() ? null : files.get(random.nextInt(files.size()));
                live = switch (what) {
                    case 0 -> inNewEpoch(null, tokens);
                    case 1 -> inNewEpoch(file, tokens);
                    case 2 -> inNewEpoch(live, tokens);
                    case 3 -> write(live.merge(file), new Op.Debit(tokens));
                    default -> write(live, new Op.Debit(tokens));
                };
                calls += tokens;
                files.add(saved(live));
            }
            Collections.shuffle(files, random);

            assertThat(used(files.stream().reduce(BucketState::merge).orElseThrow()))
                    .as("seed %d", seed)
                    .isEqualTo(calls);
        }
    }

    @Test
    void aBucketThatLivesThroughManyEpochsStaysSmallAndStillOutranksItsOldFiles() {
        List<BucketState> files = new ArrayList<>();
        BucketState live = null;
        for (int hour = 0; hour < 200; hour++) {
            now += 3600 * FakeTime.SECOND;
            live = inNewEpoch(live, 2);
            files.add(saved(live));
        }

        assertThat(live.quotas().counts().get(0).epochs().entries()).hasSize(4);
        for (BucketState file : files) {
            assertMergesTo(400, live, file);
        }
    }
}
