package dev.ratelimit.operations;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.test.TestRateLimits;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** Calls to the shop, from full buckets. */
abstract class Shop {
    @Inject
    TestRateLimits limits;

    @BeforeEach
    void refill() {
        limits.resetAll();
    }

    static List<Integer> order(String... callers) {
        return Stream.of(callers)
                .map(caller ->
                        given().header("X-API-Key", caller).get("/orders").statusCode())
                .toList();
    }

    static String scrape() {
        return given().accept("text/plain").get("/q/metrics").asString();
    }

    /** The value of the one series that has this name and all these labels. */
    static double metric(String name, String... labels) {
        List<String> series = scrape().lines()
                .filter(line -> line.matches(name + "[{ ].*")
                        && Stream.of(labels).allMatch(label -> line.contains(label.replace("=", "=\"") + "\"")))
                .toList();
        assertThat(series).hasSize(1);
        return Double.parseDouble(series.get(0).substring(series.get(0).lastIndexOf(' ')));
    }

    /** One call passes, and the next waits an hour for its turn. */
    void waitInLine() {
        given().get("/line").then().statusCode(200);
        CompletableFuture<Integer> second =
                CompletableFuture.supplyAsync(() -> given().get("/line").statusCode());
        await().until(() -> metric("ratelimit_queue_depth", "policy=line") == 1);
        limits.advance(Duration.ofHours(1));
        assertThat(second).succeedsWithin(Duration.ofSeconds(30)).isEqualTo(200);
    }
}
