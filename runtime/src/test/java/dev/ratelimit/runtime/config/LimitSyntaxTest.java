package dev.ratelimit.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.RateLimit;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitSyntaxTest {

    private static List<Limit> limits(String text) {
        return LimitSyntax.parse(text).asList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # written                   | count      | period  | burst   | queue | longest wait
            100/m                       | 100        | PT1M    | 100     | 0     |
            10/s burst 50               | 10         | PT1S    | 50      | 0     |
            1157/s burst 5s             | 1157       | PT1S    | 5785    | 0     |
            1157.41/s burst 5s          | 115741     | PT100S  | 5788    | 0     |
            10/m burst 1s               | 10         | PT1M    | 1       | 0     |
            1/s burst 5m                | 1          | PT1S    | 300     | 0     |
            5/s queue 10                | 5          | PT1S    | 1       | 10    |
            5/s queue 2s                | 5          | PT1S    | 1       | 10    | PT2S
            5/s queue 300ms             | 5          | PT1S    | 1       | 2     | PT0.3S
            5/s burst 9 queue 4         | 5          | PT1S    | 9       | 4     |
            5/15m                       | 5          | PT15M   | 5       | 0     |
            0.5/s                       | 1          | PT2S    | 1       | 0     |
            2.50/s                      | 5          | PT2S    | 3       | 0     |
            60/60s                      | 60         | PT1M    | 60      | 0     |
            10_000/day                  | 10000      | P1D     | 10000   | 0     |
            1000000000/30d              | 1000000000 | P30D    | 1000000000 | 0  |
            """)
    void readsTheNumbers(String text, long count, Duration period, long burst, long queue, Duration wait) {
        assertThat(limits(text))
                .containsExactly(new RateLimit(
                        count, period.toNanos(), burst, queue, wait == null ? Limit.FOREVER : wait.toNanos()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            5 per 15 minutes               | 5/15m
            5 requests every 15 min        | 5/15m
            100 calls an hour              | 100/h
            100 PER MINUTE                 | 100/m
            100/M                          | 100/m
            5/PT15M                        | 5/15m
            '  10 / Sec   BURST = 5 '      | 10/s burst 5
            10/s\u00a0burst:5              | 10/s burst 5
            5/s queue=4 burst=9            | 5/s burst 9 queue 4
            1/s burst 2 minutes            | 1/s burst 120
            10000/d,10/s,                  | 10/s, 10000/d
            10/s burst 5,100/m             | 10/s burst 5, 100/m
            3000/s,300/s burst 5_400_000   | 300/s burst 5400000, 3000/s
            """)
    void readsWhatPeopleType(String typed, String plain) {
        assertThat(limits(typed)).isEqualTo(limits(plain));
    }

    @Test
    void readsSeveralLimitsAndTheTwoWords() {
        assertThat(limits("10/s, 10000/d"))
                .containsExactly(
                        RateLimit.of(10, Duration.ofSeconds(1), 10), RateLimit.of(10_000, Duration.ofDays(1), 10_000));
        assertThat(LimitSyntax.parse(" Unlimited ")).isEqualTo(Limits.UNLIMITED);
        assertThat(LimitSyntax.parse("BLOCKED")).isEqualTo(Limits.BLOCKED);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,000/s                   | Write 1000 or 1_000
            1,500/s                   | Write 1000 or 1_000
            0,5/s                     | 0.5 for a half
            1/s, 10,000/d             | cannot stand in a number
            10/s burst 1,500          | cannot stand in a number
            5/1,5s                    | has no unit
            1.000/s                   | Write 1000 or 1.0000
            1 000/s                   | count in digits
            10k/d                     | count in digits
            1/s burst 5k              | all the digits
            5/month                   | 30d
            5 per year                | 5 per calendar year
            300/s burst 5.4M          | a number or a time
            300/s burst 5.4m          | a number or a time
            300/s queue 5M            | a number or a time
            100                       | Write 100/s or 100/m
            100/60                    | 60s
            1r/s burst=5              | 1/s queue 5
            1/s burst=5 nodelay       | 1/s burst 6
            0/s                       | write 'blocked'
            -1/s                      | is not a limit
            burst 5                   | is not a limit
            ''                        | such as 10/s
            1/0s                      | has a zero
            1/400d                    | from 0 to 366d
            0.001/d                   | Write a whole count
            1/s burst 0               | burst must be from 1
            1/s burst 1.5             | whole number
            1/s burst                 | a whole number or a duration
            1/s burst 5 qeue 2        | not a duration
            1/s brust 5               | Only burst and queue
            1/s burst 1 burst 2       | at most once
            10/s; 100/m               | commas
            10/s # ten                | line of its own
            10/s, unlimited           | stand alone
            1000000000000001/s        | count must be from 1
            1000000000000/ms burst 1d | burst must be from 1
            1/d burst 20000           | ten years
            1/d queue 1000000000000   | ten years
            """)
    void refusesWithTheCure(String text, String cure) {
        assertThatThrownBy(() -> LimitSyntax.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cure);
    }

    @Test
    void holdsItsMaxima() {
        assertThat(limits("1/s,".repeat(Limits.MAX))).hasSize(Limits.MAX);
        assertThat(limits(Limit.MAX_TOKENS + "/366d").get(0).burst()).isEqualTo(Limit.MAX_TOKENS);
        assertThatThrownBy(() -> limits("1/s,".repeat(Limits.MAX + 1))).hasMessageContaining("1 to 8");
        assertThatThrownBy(() -> limits("1".repeat(1_000_000))).hasMessageContaining("at most 1000 characters");
        assertThatThrownBy(() -> limits("1/s burst " + "1s".repeat(490))).hasMessageContaining("not a duration");
    }

    @Test
    void anyTextGivesSoundLimitsOrACure() {
        String[] pieces = {
            "0",
            "1",
            "25",
            "999999999",
            ".",
            "_",
            ",",
            "/",
            " ",
            "s",
            "ms",
            "M",
            "d",
            "per",
            " burst ",
            " queue ",
            "=",
            "-",
            "PT",
            "e",
            "r",
            "5/s",
            "0.3/h",
            "blocked",
            "é"
        };
        Random random = new Random(1);
        int accepted = 0;
        for (int i = 0; i < 30_000; i++) {
            String text = (random.nextBoolean() ? "7/m" : "")
                    + random.ints(random.nextInt(7), 0, pieces.length)
                            .mapToObj(piece -> pieces[piece])
                            .collect(Collectors.joining());
            try {
                Limits limits = LimitSyntax.parse(text);
                if (limits.hasBucket()) {
                    accepted++;
                    for (Limit limit : limits.asList()) {
                        assertThat(limit.windowNanos(0)).as(text).isBetween(1L, Limit.FOREVER - 1);
                        assertThat(List.of(((RateLimit) limit).count(), limit.burst(), limit.queue()))
                                .as(text)
                                .allMatch(tokens -> tokens <= Limit.MAX_TOKENS);
                    }
                }
            } catch (IllegalArgumentException e) {
                assertThat(e)
                        .as(text)
                        .isExactlyInstanceOf(IllegalArgumentException.class)
                        .hasMessageFindingMatch("(?i)write|use |must be|make it|needs|move it");
            }
        }
        assertThat(accepted).isGreaterThan(1000);
    }

    @Test
    void anySpacingAndCaseGivesTheNumbersWritten() {
        Random random = new Random(2);
        for (int i = 0; i < 2000; i++) {
            int count = random.nextInt(1, 1_000_000);
            int seconds = random.nextInt(1, 1000);
            int burst = random.nextInt(1, 100_000);
            String text = Stream.of(count, random.nextBoolean() ? "/" : "per", seconds, "seconds", "burst", burst)
                    .map(word -> random.nextBoolean() ? word.toString().toUpperCase(Locale.ROOT) : word.toString())
                    .map(word -> word + " ".repeat(random.nextInt(3)))
                    .collect(Collectors.joining());
            assertThat(limits(text)).as(text).containsExactly(RateLimit.of(count, Duration.ofSeconds(seconds), burst));
        }
    }
}
