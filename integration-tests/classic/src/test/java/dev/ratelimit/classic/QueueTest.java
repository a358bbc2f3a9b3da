package dev.ratelimit.classic;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.RestAssured;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The application has four workers, and its queue lets one call through each hour. */
@QuarkusTest
class QueueTest {

    private static final int PLACES = 40;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Inject
    TestRateLimits limits;

    @Inject
    Engine engine;

    @BeforeEach
    void takeTheOnlyToken() {
        limits.resetAll();
        given().get("/queue/plain").then().statusCode(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "uni", "stage", "suspended", "events"})
    void waitersHoldNoWorkerAndKeepTheirRequestScope(String endpoint) throws IOException {
        Map<String, Socket> waiters = new HashMap<>();
        for (int i = 0; i < PLACES; i++) {
            String user = "<" + endpoint + i + ">";
            waiters.put(user, send("GET /queue/" + endpoint, user, ""));
        }
        awaitWaiting(PLACES);

        given().get("/method/free").then().statusCode(200);
        given().get("/queue/" + endpoint).then().statusCode(429);
        assertThat(QueueResource.RAN).doesNotContainAnyElementsOf(waiters.keySet());

        limits.advance(Duration.ofHours(PLACES));

        waiters.forEach((user, socket) ->
                assertThat(answer(socket)).startsWith("HTTP/1.1 200").contains(user));
        await().atMost(PATIENCE).until(() -> Visitor.ENDED.containsAll(waiters.keySet()));
    }

    @Test
    void aWaitersBodyIsStillThere() throws IOException {
        Socket waiter = send("POST /queue/echo", "writer", "a letter");
        awaitWaiting(1);

        limits.advance(Duration.ofHours(1));

        assertThat(answer(waiter)).startsWith("HTTP/1.1 200").contains("writer a letter");
    }

    @Test
    void aDisconnectedWaiterNeverRunsAndTheNextHasItsTurn() throws IOException {
        Socket leaver = send("GET /queue/plain", "leaver", "");
        awaitWaiting(1);
        Socket stayer = send("GET /queue/plain", "stayer", "");
        awaitWaiting(2);

        leaver.close();
        awaitWaiting(1);
        limits.advance(Duration.ofHours(1));

        assertThat(answer(stayer)).startsWith("HTTP/1.1 200").contains("stayer");
        await().atMost(PATIENCE).until(() -> Visitor.ENDED.contains("leaver"));
        assertThat(QueueResource.RAN).doesNotContain("leaver");
    }

    /** Turns come while the worker that suspended the request is still leaving it. */
    @Test
    void theRequestScopeSurvivesVeryShortWaits() throws IOException {
        for (int round = 0; round < 40; round++) {
            List<Socket> calls = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                calls.add(send("GET /brisk", "brisk", ""));
            }
            calls.forEach(
                    call -> assertThat(answer(call)).startsWith("HTTP/1.1 200").contains("\r\nbrisk"));
        }
    }

    private void awaitWaiting(int calls) {
        await().atMost(PATIENCE).until(() -> engine.limiter().waiting("queue") == calls);
    }

    private static Socket send(String requestLine, String user, String body) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), RestAssured.port);
        socket.setSoTimeout((int) PATIENCE.toMillis());
        String request = String.join(
                "\r\n",
                requestLine + " HTTP/1.1",
                "Host: localhost",
                "Connection: close",
                HeaderLogin.HEADER + ": " + user,
                "Content-Type: text/plain",
                "Content-Length: " + body.length(),
                "",
                body);
        socket.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
        return socket;
    }

    private static String answer(Socket socket) {
        try (socket) {
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
