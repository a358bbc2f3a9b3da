package dev.ratelimit.runtime.limiter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.bucket.BucketState;
import dev.ratelimit.runtime.bucket.InProgress;
import dev.ratelimit.runtime.bucket.Op;
import dev.ratelimit.runtime.store.codec.Codec;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalKindTest {

    private final OneNode node = new OneNode();

    private Refusal firstRefusal(Rules rules, long cost) {
        return (Refusal) IntStream.range(0, 20)
                .mapToObj(i -> node.now(rules.request(0, cost).withMaxWait(0)))
                .filter(LimitResult.Refused.class::isInstance)
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2/h                        | unlimited          | count=all   | 1 | RATE        | EXHAUSTED
            2/h, 5 per calendar month  | unlimited          | count=all   | 1 | RATE        | EXHAUSTED
            2/s, 2 per calendar month  | unlimited          | count=all   | 1 | QUOTA       | EXHAUSTED
            unlimited                  | 2 per calendar day | count=all   | 1 | QUOTA       | EXHAUSTED
            9/h, 2 concurrent          | unlimited          | count=all   | 1 | CONCURRENCY | EXHAUSTED
            2/h, 2 concurrent          | unlimited          | count=all   | 1 | RATE        | EXHAUSTED
            2/h                        | unlimited          | lockout=1h  | 1 | LOCKOUT     | EXHAUSTED
            unlimited                  | 10/h               | reserve=50% | 1 | FAIR_USE    | EXHAUSTED
            blocked                    | unlimited          | count=all   | 1 | BLOCKED     | BLOCKED
            2/h                        | unlimited          | count=all   | 3 | RATE        | NEVER_FITS
            9/h, 2 per calendar month  | unlimited          | count=all   | 3 | QUOTA       | NEVER_FITS
            """)
    void aRefusalNamesWhatRefused(
            String perKey, String global, String more, long cost, Refusal.Kind kind, Refusal.Reason reason) {
        Rules rules = Rules.of("test", perKey, global, more);
        for (int again = 0; again < 2; again++) {
            assertThat(firstRefusal(rules, cost))
                    .extracting(Refusal::kind, Refusal::reason)
                    .containsExactly(kind, reason);
        }
    }

    @Test
    void aPauseIsNoLockoutEvenUnderAPolicyThatHasThemAndTheStoredStateKnowsIt() {
        Rules rules = Rules.of("test", "2/h", "unlimited", "lockout=1h");
        BucketState paused = node.store
                .apply(
                        rules.bucket(0, node.time),
                        new Op.Pause(node.time.nanos() + Duration.ofMinutes(1).toNanos()),
                        InProgress.NONE)
                .join();
        assertThat(firstRefusal(rules, 1).kind()).isEqualTo(Refusal.Kind.PAUSE);
        assertThat(Codec.decodeState(Codec.encode(paused, true))).isEqualTo(paused);

        node.time.advance(Duration.ofMinutes(1).toNanos());
        assertThat(firstRefusal(rules, 1).kind()).isEqualTo(Refusal.Kind.LOCKOUT);
    }

    @Test
    void aCallThatHadNoThreadToWaitWithStartsNoLockout() {
        Rules rules = Rules.of("test", "1/m queue 5", "unlimited", "lockout=1h");
        assertThat(node.passes(rules, 0)).isTrue();
        assertThat(((Refusal) node.now(rules.request(0, 1).withoutQueue())).kind())
                .isEqualTo(Refusal.Kind.RATE);

        node.time.advance(Duration.ofMinutes(1).toNanos());
        assertThat(node.passes(rules, 0)).isTrue();
    }
}
