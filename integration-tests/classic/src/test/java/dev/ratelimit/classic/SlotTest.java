package dev.ratelimit.classic;

import static io.restassured.RestAssured.given;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimiter;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.RestAssured;
import jakarta.inject.Inject;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@QuarkusTest
class SlotTest {
    @Inject
    RateLimiter limiter;

    @ParameterizedTest
    @CsvSource({
        "plain, answers",
        "plain, fails",
        "stage, answers",
        "stage, fails",
        "stage, is left",
        "suspended, answers",
        "suspended, is left",
        "events, answers",
        "events, is left"
    })
    void aSlotIsHeldUntilTheResponseEnds(String endpoint, String ending) throws Exception {
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), RestAssured.port)) {
            client.getOutputStream()
                    .write(("GET /slot/" + endpoint + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
                            .getBytes(StandardCharsets.US_ASCII));
            CompletableFuture<String> running = SlotResource.RUNNING.poll(30, TimeUnit.SECONDS);
            given().get("/slot/" + endpoint).then().statusCode(429);

            switch (ending) {
                case "answers" -> running.complete("done");
                case "fails" -> running.completeExceptionally(new IllegalStateException("on purpose"));
                default -> client.shutdownOutput();
            }

            await().until(() -> limiter.policy("slot").peekAndAwait().used() == 0);
        }
    }
}
