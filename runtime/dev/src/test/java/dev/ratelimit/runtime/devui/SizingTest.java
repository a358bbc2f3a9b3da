package dev.ratelimit.runtime.devui;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SizingTest {

    @ParameterizedTest
    @CsvSource({"false, 1157/s burst 5788", "true, 1157/s queue 5788"})
    void aMillionUsers(boolean queue, String limit) {
        Sizing sizing = Sizing.of(new Sizing.Form(1e6, 50.0, 2.0, 5.0, queue, 2314.0));

        assertThat(Math.round(sizing.averagePerSecond())).isEqualTo(579);
        assertThat(sizing.ratePerSecond()).isEqualTo(1157);
        assertThat(sizing.size()).isEqualTo(5788);
        assertThat(sizing.limit()).isEqualTo(limit);
        assertThat(sizing.overload().seconds()).isCloseTo(5.0, within(0.01));
        assertThat(sizing.overload().refusedShare()).isEqualTo(0.5);
    }

    @ParameterizedTest
    @CsvSource({
        "86400, 10, 10/s burst 50",
        "10000, 20, 139/m burst 12",
        "500, 10, 208/h burst 1",
        "10, 0.55, 6/d burst 1"
    })
    void aSmallRateMovesToALongerPeriodInsteadOfRoundingAway(double users, double each, String limit) {
        Sizing sizing = Sizing.of(new Sizing.Form(users, each, 1.0, 5.0, false, null));
        assertThat(sizing.limit()).isEqualTo(limit);
        assertThat(sizing.overload()).isNull();
    }

    @Test
    void aMissingOrAbsurdNumberNamesItsField() {
        assertThatThrownBy(() -> Sizing.of(new Sizing.Form(null, 1.0, 1.0, 1.0, false, null)))
                .hasMessageStartingWith("Daily users must be");
        assertThatThrownBy(() -> Sizing.of(new Sizing.Form(1.0, 1.0, 0.5, 1.0, false, null)))
                .hasMessage("The peak factor must be a number from 1 to 1000");
        assertThatThrownBy(() -> Sizing.of(new Sizing.Form(1.0, 1.0, 1.0, 0.0, true, null)))
                .hasMessageStartingWith("The longest wait");
    }
}
