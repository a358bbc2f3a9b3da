package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.limiter.Rules;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KindSyntaxTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2 Concurrent | 2 concurrent",
                "2concurrent | 2 concurrent",
                "1_000  concurrent requests | 1000 concurrent",
                "10_000 / calendar month | 10000 per calendar month",
                "500/calendar day | 500 per calendar day",
                "7 calls PER Calendar Week | 7 per calendar week",
                "7 a calendar-day | 7 per calendar day",
                "2 concurrent, 9 per calendar month,1 per calendar day, 10/s | 10/s, 1 per calendar day, 9 per calendar month, 2 concurrent",
                "5/day, 5/week | 5/d, 5/7d"
            })
    void readsWhatPeopleType(String typed, String clean) {
        assertThat(LimitText.of(LimitSyntax.parse(typed))).isEqualTo(clean);
        assertThat(LimitSyntax.parse(clean)).isEqualTo(LimitSyntax.parse(typed));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "concurrent 2 | '2 concurrent'",
                "concurrency=3 | '3 concurrent'",
                "4 at a time | '4 concurrent'",
                "4 parallel | '4 concurrent'",
                "2 concurrent burst 5 | Only a rate has a burst",
                "0 concurrent | 'blocked'",
                "5/month | '5/30d'",
                "5/month | '5 per calendar month'",
                "10000 monthly | '10000 per calendar month'",
                "10 daily | '10 per calendar day'",
                "10 per calender week | '10 per calendar week'",
                "10 per calendar quarter | day, week, month and year",
                "10 per calendar day burst 2 | Only a rate has a burst or a queue",
                "10,000 per calendar month | cannot stand in a number",
                "1 concurrent, 2 concurrent | at most one",
                "1 per calendar day, 2/calendar day | at most one",
                "9999999999999999 concurrent | must be from 1"
            })
    void answersANearMissWithTheRightSpelling(String typed, String hint) {
        assertThatThrownBy(() -> LimitSyntax.parse(typed))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(hint);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "time-zone=Berlin | Europe/Berlin",
                "time-zone=PST | Europe/Berlin",
                "lockout=15 | has no unit",
                "lockout= | such as 15m"
            })
    void aMistakeInANewPropertyNamesItAndTheFix(String property, String hint) {
        assertThatThrownBy(() -> Rules.of("api", "1/s", "unlimited", property))
                .hasMessageContaining("policies.api." + property.split("=", -1)[0])
                .hasMessageContaining(hint);
    }
}
