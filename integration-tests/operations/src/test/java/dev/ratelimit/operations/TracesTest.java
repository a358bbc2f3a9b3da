package dev.ratelimit.operations;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.data.EventData;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

@QuarkusTest
class TracesTest extends Shop {
    private static final InMemorySpanExporter EXPORTED = InMemorySpanExporter.create();

    static class Exporter {
        @Produces
        @Singleton
        InMemorySpanExporter exporter() {
            return EXPORTED;
        }
    }

    private final long startedNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());

    private List<SpanData> spans(String path, int count) {
        return await().until(
                        () -> EXPORTED.getFinishedSpanItems().stream()
                                .filter(span -> span.getStartEpochNanos() >= startedNanos
                                        && ("/shop" + path).equals(text(span, "url.path")))
                                .sorted(Comparator.comparingLong(SpanData::getStartEpochNanos))
                                .toList(),
                        spans -> spans.size() == count);
    }

    private static String text(SpanData span, String name) {
        return span.getAttributes().get(AttributeKey.stringKey(name));
    }

    @Test
    void theRequestsSpanHasEachPolicysOutcome() {
        order("ann", "ann", "ann");
        List<SpanData> spans = spans("/orders", 3);

        assertThat(spans).map(span -> text(span, "ratelimit.policy")).containsOnly("orders");
        assertThat(spans)
                .map(span -> text(span, "ratelimit.outcome"))
                .containsExactly("admitted", "admitted", "refused");
        assertThat(spans)
                .map(span -> text(span, "ratelimit.shadow.outcome"))
                .containsExactly("admitted", "delayed", "refused");
        assertThat(spans.get(0).getEvents())
                .map(EventData::getName)
                .containsExactly("ratelimit.shadow.decision", "ratelimit.decision");
    }

    @Test
    void aWaitThatEndsOnAnotherThreadIsOnTheSpanToo() {
        waitInLine();
        SpanData waited = spans("/line", 2).get(1);

        assertThat(text(waited, "ratelimit.outcome")).isEqualTo("delayed");
        assertThat(waited.getAttributes().get(AttributeKey.longKey("ratelimit.wait_ms")))
                .isBetween(3_500_000L, 3_700_000L);
    }

    @Test
    void aPathRefusalIsOnTheSpan() {
        given().post("/admin/7");
        given().post("/admin/7").then().statusCode(429);
        assertThat(text(spans("/admin/7", 2).get(1), "ratelimit.bucket")).isEqualTo("per-key");
    }
}
