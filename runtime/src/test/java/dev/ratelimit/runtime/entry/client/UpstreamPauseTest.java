package dev.ratelimit.runtime.entry.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamPauseTest {
    private static final Instant NOW = Instant.parse("2027-01-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 | Retry-After: 3                                                                    | 3
            503 | Retry-After: Fri, 01 Jan 2027 00:00:07 GMT                                        | 7
            429 | Retry-After: Fri, 01 Jan 2027 05:00:07 GMT & Date: Fri, 01 Jan 2027 05:00:00 GMT  | 7
            429 | Retry-After: Thu, 31 Dec 2026 00:00:00 GMT                                        | 0
            429 | Retry-After: 99999999                                                             | 3600
            429 | Retry-After: 9999999999999999999999                                               | 3600
            429 | Retry-After: -1                                                                   | 0
            429 | Retry-After: soon                                                                 | 0
            429 | Retry-After: soon GMT                                                             | 0
            301 | Retry-After: 3                                                                    | 0
            200 | RateLimit: "a";r=5;t=90, "b";t=20;r=0                                             | 20
            200 | RateLimit: "a;r=0";r=10;t=90                                                      | 0
            200 | RateLimit: limit=10, remaining=0, reset=5                                         | 5
            200 | RateLimit-Remaining: 0 & RateLimit-Reset: 9                                       | 9
            200 | X-RateLimit-Remaining: 1 & X-RateLimit-Reset: 9                                   | 0
            403 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1798761660                          | 60
            200 | X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 1798761660000                       | 60
            429 | Retry-After: 2 & X-RateLimit-Remaining: 0 & X-RateLimit-Reset: 50                 | 2
            """)
    void readsWhatUpstreamsSend(int status, String fields, long seconds) {
        Map<String, String> headers = Stream.of(fields.split(" & ", -1))
                .map(field -> field.split(": ", 2))
                .collect(Collectors.toMap(field -> field[0], field -> field[1]));

        assertThat(UpstreamPause.of(status, headers::get, NOW)).hasSeconds(seconds);
    }
}
