package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DurationsTest {

    @ParameterizedTest
    @CsvSource({
        "500ms, PT0.5S",
        "2S, PT2S",
        "1m, PT1M",
        "' 15  Minutes ', PT15M",
        "1.5h, PT90M",
        "1 week, P7D",
        "pt2s, PT2S",
        "P1D, P1D",
        "0, PT0S",
        "0s, PT0S",
        "366d, P366D"
    })
    void reads(String text, Duration duration) {
        assertThat(Durations.parse(text)).isEqualTo(duration);
    }

    @ParameterizedTest
    @CsvSource({
        "5, Write 5s or 5ms",
        "'', not a duration",
        "-1s, not a duration",
        "PT-1S, from 0 to 366d",
        "P1M, not a duration",
        "1h30, not a duration",
        "1 month, 30d",
        "1y, Write days",
        "2 parsecs, not a unit",
        "367d, from 0 to 366d",
        "PT9223372036854775807S, from 0 to 366d",
        "1.500s, a fraction or thousands"
    })
    void refusesWithTheCure(String text, String cure) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cure);
    }
}
