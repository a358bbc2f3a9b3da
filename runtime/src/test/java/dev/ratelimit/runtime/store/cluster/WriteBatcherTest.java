package dev.ratelimit.runtime.store.cluster;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.store.BucketKey;
import dev.ratelimit.runtime.time.FakeTime;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WriteBatcherTest {
    private record Sent(List<Long> keys, CompletableFuture<List<BucketState>> answer) {}

    private static final Write WRITE = Calls.take(Calls.FIFTY_A_DAY, () -> 0, 1);
    private static final BucketState STATE = WRITE.applyTo(null).state();

    private final List<Sent> sent = new CopyOnWriteArrayList<>();
    private final FakeTime time = new FakeTime();
    private final WriteBatcher batches = new WriteBatcher(
            batch -> {
                CompletableFuture<List<BucketState>> answer = new CompletableFuture<>();
                sent.add(new Sent(batch.stream().map(write -> write.key.high()).toList(), answer));
                long sentNanos = time.nanos();
                return answer.handle((met, failure) -> {
                    for (int i = 0; i < batch.size(); i++) {
                        if (failure == null) {
                            batch.get(i).complete(met.get(i));
                        } else {
                            batch.get(i).completeExceptionally(failure);
                        }
                    }
                    return time.nanos() - sentNanos;
                });
            },
            time,
            (delay, task) -> time.at(time.nanos() + delay, task));

    private CompletableFuture<BucketState> write(String owner, long key) {
        return batches.apply(owner, BucketKey.perKey(key, 0), WRITE);
    }

    private void answer(int batch, BucketState... met) {
        sent.get(batch).answer().complete(Arrays.asList(met));
    }

    @Test
    void writesThatArriveMeanwhileLeaveTogetherAndEachGetsItsOwnAnswer() {
        write("a", 1);
        CompletableFuture<BucketState> second = write("a", 2);
        write("b", 3);
        CompletableFuture<BucketState> fourth = write("a", 4);
        assertThat(sent).map(Sent::keys).containsExactly(List.of(1L), List.of(3L));

        answer(0, STATE);
        time.advance(0);
        assertThat(sent.get(2).keys()).containsExactly(2L, 4L);
        answer(2, null, STATE);
        assertThat(second).isCompletedWithValue(null);
        assertThat(fourth).isCompletedWithValue(STATE);
    }

    @Test
    void aSecondWriteToOneBucketTakesTheNextBatch() {
        LongStream.of(1, 2, 2, 3).forEach(key -> write("a", key));
        for (int batch = 0; batch < 2; batch++) {
            answer(batch, STATE);
            time.advance(0);
        }
        assertThat(sent).map(Sent::keys).containsExactly(List.of(1L), List.of(2L), List.of(2L, 3L));
    }

    @Test
    void aFailureFailsOnlyItsOwnBatch() {
        CompletableFuture<BucketState> first = write("a", 1);
        CompletableFuture<BucketState> second = write("a", 2);
        sent.get(0).answer().completeExceptionally(new TimeoutException());
        time.advance(0);
        answer(1, STATE);
        assertThat(first).isCompletedExceptionally();
        assertThat(second).isCompletedWithValue(STATE);
    }

    @Test
    void aBatchThatHangsIsOvertaken() {
        write("a", 1);
        CompletableFuture<BucketState> behind = write("a", 2);
        time.advance(50 * FakeTime.MILLI);
        answer(1, STATE);
        assertThat(behind).isCompleted();
    }

    @Test
    void aBatchFillsUpForLongerOnlyWhenAnswersAreSlowerThanTheyCanBe() {
        write("a", 0);
        for (int batch = 0; batch < 3; batch++) {
            write("a", batch + 1);
            time.advance(batch < 2 ? FakeTime.MILLI : 9 * FakeTime.MILLI);
            answer(batch, STATE);
            time.advance(0);
        }
        assertThat(sent).hasSize(3);
        time.advance(FakeTime.MILLI);
        assertThat(sent).hasSize(4);
    }

    @Test
    void oneLuckyRoundTripIsForgotten() {
        write("a", 0);
        for (int batch = 0; batch < 1000; batch++) {
            write("a", batch + 1);
            time.advance(batch == 0 ? 1 : 4 * MILLI);
            answer(batch, STATE);
            long answered = time.nanos();
            for (time.advance(0); sent.size() == batch + 1; ) {
                time.advance(MILLI / 10);
            }
            if (batch == 999) {
                assertThat(time.nanos() - answered).as("the wait to fill up").isLessThanOrEqualTo(MILLI / 10);
            }
        }
    }
}
