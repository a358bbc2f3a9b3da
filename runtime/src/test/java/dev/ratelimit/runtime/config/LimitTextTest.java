package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitTextTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "100/m",
                "5/15m",
                "10/s burst 50, 10000/d",
                "5/s queue 10",
                "5/s burst 9 queue 2s",
                "1/250ms burst 3",
                "3/0.5ms",
                "unlimited",
                "blocked"
            })
    void writesWhatItReads(String text) {
        assertThat(LimitText.of(LimitSyntax.parse(text))).isEqualTo(text);
    }
}
