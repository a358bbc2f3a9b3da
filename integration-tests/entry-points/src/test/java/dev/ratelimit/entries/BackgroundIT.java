package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scheduled methods and consumers. That their refusals log nothing is checked after each test, by {@link TwoNodes}. */
@ExtendWith(TwoNodes.class)
class BackgroundIT {
    private static final String AFTER_A_WAIT = " after a wait";

    @Test
    void aRefusedRunFailsWithoutAnErrorInTheLog() throws Exception {
        Checks.soon()
                .untilAsserted(() -> assertThat(events(1))
                        .anyMatch(event -> event.endsWith("#report failed"))
                        .anyMatch(event -> event.endsWith("#reportReactively failed")));

        assertThat(TwoNodes.wholeLogs()).noneMatch(log -> log.contains("RateLimitExceededException"));
    }

    @Test
    void aQueueDelaysARun() throws Exception {
        Checks.soon().untilAsserted(() -> assertThat(events(0)).contains("crawl" + AFTER_A_WAIT));

        assertThat(events(0)).noneMatch(event -> event.endsWith("#crawl failed"));
    }

    @Test
    void aQueueSlowsAChannelAndLosesNothing() throws Exception {
        List<String> mails =
                IntStream.range(0, 6).mapToObj(number -> "mail" + number).toList();
        for (int node : TwoNodes.BOTH) {
            control(node, "channel/mail/" + String.join(",", mails));
        }

        for (int node : TwoNodes.BOTH) {
            Checks.soon()
                    .untilAsserted(() -> assertThat(events(node))
                            .filteredOn(event -> event.startsWith("mail"))
                            .map(event -> event.replace(AFTER_A_WAIT, ""))
                            .isEqualTo(mails));
        }
        assertThat(Stream.concat(events(0).stream(), events(1).stream()))
                .anyMatch(event -> event.startsWith("mail") && event.endsWith(AFTER_A_WAIT));
    }

    @Test
    void aRefusedMessageIsNackedAndTheChannelGoesOn() throws Exception {
        control(0, "channel/alerts/first,first,second");

        Checks.soon()
                .untilAsserted(() -> assertThat(events(0))
                        .containsSubsequence(
                                "alert for first", "first nacked with RateLimitExceededException", "alert for second"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"blocking", "reactive"})
    void aRefusedEventFailsItsSenderOrIsDropped(String address) throws Exception {
        String host = Who.name();
        String send = "bus/" + address + "/" + host;
        control(0, send);
        Checks.soon().untilAsserted(() -> assertThat(events(0)).contains("event for " + host));

        control(1, send);
        assertThat(control(1, send + "/reply")).contains("Refused by rate limit policy alerts");
        assertThat(events(1)).doesNotContain("event for " + host);
    }

    private static List<String> events(int node) throws Exception {
        return control(node, "events").lines().toList();
    }

    private static String control(int node, String path) throws Exception {
        return Http.get(node, Who.anonymous(), "/control/" + path).body();
    }
}
