package dev.ratelimit.runtime.bucket;

import static dev.ratelimit.runtime.time.FakeTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.OneNode;
import dev.ratelimit.runtime.limiter.Rules;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PauseTest {

    static Stream<Op> pauses() {
        return Stream.of(new Op.Pause(SECOND), new Op.Lock(SECOND, false));
    }

    @ParameterizedTest
    @MethodSource("pauses")
    void aPauseUnderOtherLimitsKeepsWhatThePlanHasCounted(Op pause) {
        OneNode node = new OneNode();
        Rules plan = Rules.of("50/s, 6/d", "unlimited");
        assertThat(node.passing(plan, 0, 4)).isEqualTo(4);

        node.store
                .apply(Rules.of("10/s", "unlimited").bucket(0, node.time), pause, InProgress.NONE)
                .join();

        assertThat(node.passes(plan, 0)).isFalse();
        node.time.advance(2 * SECOND);
        assertThat(node.passing(plan, 0, 6)).isEqualTo(2);
    }
}
