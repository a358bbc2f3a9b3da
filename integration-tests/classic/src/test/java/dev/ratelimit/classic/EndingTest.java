package dev.ratelimit.classic;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.RestAssured;
import jakarta.inject.Inject;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@QuarkusTest
class EndingTest {

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @BeforeEach
    void reset() {
        limits.resetAll();
    }

    private static List<Integer> statuses(String... paths) {
        return Stream.of(paths)
                .map(path -> given().get("/ending/" + path).statusCode())
                .toList();
    }

    private static void leave(int status) throws Exception {
        try (Socket client = new Socket(InetAddress.getLoopbackAddress(), RestAssured.port)) {
            client.getOutputStream()
                    .write(("GET /ending/late?status=" + status + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
                            .getBytes(StandardCharsets.US_ASCII));
            assertThat(EndingResource.RUNNING.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
        }
    }

    @Test
    void aRequestWhoseClientHasLeftIsJudgedByTheStatusThatItGets() throws Exception {
        leave(200);
        await().until(() ->
                limiter.policy("guess").address("127.0.0.1").peekAndAwait().used() == 0);
        leave(401);
        await().untilAsserted(() ->
                assertThat(given().get("/ending/missing").asString()).contains("LOCKOUT"));
    }

    @Test
    void anExceptionCountsByItsStatus() {
        assertThat(statuses("missing", "missing", "missing")).containsOnly(404);
    }

    @Test
    void aNestedEndpointsRefusalGivesNothingBack() {
        assertThat(statuses("nested", "nested", "nested")).containsExactly(204, 204, 429);
    }

    @Test
    void aPathKeyIsTheValueThatALocatorGot() {
        assertThat(statuses("shops/7", "shops/07", "shops/8")).containsExactly(204, 429, 204);
    }

    @Test
    void aPreflightIsFree() {
        for (int i = 0; i < 3; i++) {
            given().headers("Origin", "http://site.test", "Access-Control-Request-Method", "GET")
                    .options("/ending/cors")
                    .then()
                    .statusCode(204);
        }
    }
}
