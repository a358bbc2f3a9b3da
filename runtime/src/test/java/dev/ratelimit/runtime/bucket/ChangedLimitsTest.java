package dev.ratelimit.runtime.bucket;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.codec.Codec;
import dev.ratelimit.runtime.time.FakeTime;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedLimitsTest {
    private BucketState state;
    private long now;

    /** Returns what is used of the last limit afterwards. */
    private long apply(String line, Op op) {
        Limits limits = Rules.limits(line);
        now += 60 * FakeTime.SECOND;
        state = Codec.decodeState(Codec.encode(
                new Write(limits, now, now, true, List.of(op)).applyTo(state).state()));
        return BucketUsage.of(new Bucket(state, limits, now), limits, limits.size() - 1)
                .used();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5/s", "1000/m", "3 concurrent", "50/s, 9000/h"})
    void aDailyCountOutlastsAPlanWithoutIt(String between) {
        apply("50/s, 6/d", Op.Take.of(4));
        for (int minute = 0; minute < 10; minute++) {
            apply(between, Op.Take.of(1));
        }

        assertThat(apply("50/s, 6/d", Op.Take.of(1))).isEqualTo(5);
    }

    @Test
    void itGoesOnRefillingMeanwhile() {
        apply("50/s, 6/d", Op.Take.of(4));
        apply("5/s", Op.Take.of(1));
        now += Duration.ofHours(8).toNanos();

        assertThat(apply("50/s, 6/d", new Op.Read())).isEqualTo(2);
    }

    @Test
    void aResetUnderTheOtherPlanEndsIt() {
        apply("50/s, 6/d", Op.Take.of(4));
        apply("5/s", new Op.Reset());

        assertThat(apply("50/s, 6/d", new Op.Read())).isZero();
    }
}
