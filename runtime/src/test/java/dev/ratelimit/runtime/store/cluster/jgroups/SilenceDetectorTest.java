package dev.ratelimit.runtime.store.cluster.jgroups;

import static dev.ratelimit.runtime.time.FakeTime.MILLI;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.time.FakeTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SilenceDetectorTest {
    private final FakeTime time = new FakeTime();
    private final List<Object> pinged = new ArrayList<>();
    private final SilenceDetector detector = new SilenceDetector(time, pinged::add);

    private boolean isSilentAfter(long millis) {
        time.advance(millis * MILLI);
        return detector.isSilentFor(150 * MILLI, "peer");
    }

    @Test
    void aMemberThatAnswersNoPingIsSilentUntilItIsHeard() {
        assertThat(IntStream.range(0, 10).mapToObj(tick -> isSilentAfter(20)))
                .containsExactly(false, false, false, false, false, false, false, true, true, true);
        assertThat(pinged).hasSize(8);

        detector.heard("peer");
        assertThat(isSilentAfter(20)).isFalse();
    }

    @Test
    void aSlowMemberThatAnswersPingsIsNeverSilent() {
        for (int tick = 0; tick < 200; tick++) {
            assertThat(isSilentAfter(20)).isFalse();
            if (tick % 6 == 5) {
                detector.heard("peer");
            }
        }
    }

    @Test
    void aPauseOfThisNodeIsNotHeldAgainstTheMember() {
        isSilentAfter(0);

        assertThat(isSilentAfter(5000)).isFalse();
    }
}
