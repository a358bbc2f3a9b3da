package dev.ratelimit.runtime.store.infinispan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.Write;
import dev.ratelimit.runtime.limiter.FakeTime;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ConvoysTest {
    private record Sent(List<Long> keys, CompletableFuture<List<BucketState>> answer) {}

    private static final Write WRITE = Calls.take(Calls.FIFTY_A_DAY, () -> 0, 1);
    private static final BucketState STATE = WRITE.applyTo(null).state();

    private final List<Sent> sent = new CopyOnWriteArrayList<>();
    private final FakeTime time = new FakeTime();
    private final Convoys convoys = new Convoys(
            convoy -> {
                sent.add(new Sent(
                        convoy.writes().keySet().stream().map(BucketKey::high).toList(), new CompletableFuture<>()));
                return sent.get(sent.size() - 1).answer();
            },
            time,
            (delay, task) -> time.at(time.nanos() + delay, task));

    private CompletableFuture<BucketState> write(String owner, long key) {
        return convoys.apply(owner, BucketKey.perKey(key, 0), WRITE);
    }

    private void answer(int convoy, BucketState... met) {
        sent.get(convoy).answer().complete(Arrays.asList(met));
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
    void aSecondWriteToOneBucketTakesTheNextConvoy() {
        LongStream.of(1, 2, 2, 3).forEach(key -> write("a", key));
        for (int convoy = 0; convoy < 2; convoy++) {
            answer(convoy, STATE);
            time.advance(0);
        }
        assertThat(sent).map(Sent::keys).containsExactly(List.of(1L), List.of(2L), List.of(2L, 3L));
    }

    @Test
    void aFailureFailsOnlyItsOwnConvoy() {
        CompletableFuture<BucketState> first = write("a", 1);
        CompletableFuture<BucketState> second = write("a", 2);
        sent.get(0).answer().completeExceptionally(new TimeoutException());
        time.advance(0);
        answer(1, STATE);
        assertThat(first).isCompletedExceptionally();
        assertThat(second).isCompletedWithValue(STATE);
    }

    @Test
    void aConvoyThatHangsIsOvertaken() {
        write("a", 1);
        CompletableFuture<BucketState> behind = write("a", 2);
        time.advance(50 * FakeTime.MILLI);
        answer(1, STATE);
        assertThat(behind).isCompleted();
    }

    @Test
    void aConvoyFillsUpForLongerOnlyWhenAnswersAreSlowerThanTheyCanBe() {
        write("a", 0);
        for (int convoy = 0; convoy < 3; convoy++) {
            write("a", convoy + 1);
            time.advance(convoy < 2 ? FakeTime.MILLI : 9 * FakeTime.MILLI);
            answer(convoy, STATE);
            time.advance(0);
        }
        assertThat(sent).hasSize(3);
        time.advance(FakeTime.MILLI);
        assertThat(sent).hasSize(4);
    }
}
