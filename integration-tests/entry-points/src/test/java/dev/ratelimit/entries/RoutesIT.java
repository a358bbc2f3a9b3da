package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TwoNodes.class)
class RoutesIT {
    private static final String REFUSED = "429";

    @ParameterizedTest
    @CsvSource({
        "void, event-loop",
        "plain, event-loop",
        "blocking, worker",
        "uni, event-loop",
        "stage, event-loop",
        "multi, event-loop",
        "inner, event-loop"
    })
    void eachCallerHasItsOwnBucket(String route, String thread) throws Exception {
        assertThat(Checks.eachCallerGetsTwoCalls((node, who) -> call(node, who, route), thread, REFUSED))
                .allSatisfy(refusal -> assertThat(refusal.retryAfterSeconds()).isBetween(1000L, 1800L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"void", "uni", "multi"})
    void theRefusalAndTheQuotaFieldsAreThoseOfRest(String route) throws Exception {
        Who who = Who.user();
        HttpResponse<String> admitted = Http.get(0, who, "/routes/" + route);
        Checks.unlessRefused(() -> call(0, who, route), REFUSED);
        HttpResponse<String> ofRoute = Http.get(0, who, "/routes/" + route);
        HttpResponse<String> ofRest = Http.get(0, who, "/control/rest");

        assertThat(admitted.headers().firstValue("RateLimit").orElseThrow()).contains("two", "r=1");
        assertThat(ofRoute.statusCode()).isEqualTo(429);
        assertThat(ofRoute.body()).isEqualTo(ofRest.body());
        assertThat(ofRoute.headers().firstValue("RateLimit").orElseThrow()).contains("r=0");
        for (String header : List.of("Content-Type", "RateLimit-Policy")) {
            assertThat(ofRoute.headers().allValues(header))
                    .isNotEmpty()
                    .isEqualTo(ofRest.headers().allValues(header));
        }
    }

    @Test
    void aLimitedRoutePassesTheRequestOnToALimitedEndpoint() throws Exception {
        Who who = Who.user();

        assertThat(Http.get(0, who, "/behind-a-route").body()).isEqualTo("ok");
        await().until(() -> Http.get(0, who, "/behind-a-route").statusCode() == 200);
        assertThat(Http.get(0, who, "/behind-a-route").statusCode()).isEqualTo(429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hold", "hold-void"})
    void aSlotIsHeldUntilTheClientLeaves(String route) throws Exception {
        Checks.aSlotIsHeldUntilTheClientLeaves(
                (node, who) -> {
                    HttpResponse<InputStream> response = Http.CLIENT.send(
                            Http.request(node, who, "/routes/" + route).build(),
                            HttpResponse.BodyHandlers.ofInputStream());
                    String first = new BufferedReader(new InputStreamReader(response.body(), StandardCharsets.UTF_8))
                            .readLine();
                    return new Checks.Held(Http.answer(response, first), response.body());
                },
                REFUSED);
    }

    @Test
    void theKeyAndTheCostMayBeArguments() throws Exception {
        String route = "metered?account=" + Who.name() + "&cost=";
        assertThat(call(0, Who.user(), route + 6).text()).isEqualTo(Here.EVENT_LOOP);
        assertThat(call(1, Who.user(), route + 5).text()).isEqualTo(REFUSED);
        assertThat(call(1, Who.user(), route + 4).text()).isEqualTo(Here.EVENT_LOOP);
        assertThat(call(0, Who.user(), route + 0).text()).isEqualTo("400");
    }

    @Test
    void aFailureIsJudgedByTheStatus() throws Exception {
        Who who = Who.anonymous();
        Checks.onlyFailuresCount(password -> call(0, who, "guess?password=" + password), "", "401", REFUSED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"queued", "queued-uni"})
    void aWaiterLeavesWithItsClient(String route) throws Exception {
        Who who = Who.user();
        assertThat(call(0, who, route).text()).isEqualTo(Here.EVENT_LOOP);
        Checks.aWaiterLeavesWithItsClient(1, () -> Http.open(1, who, "GET /routes/" + route, ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "blocking", "uni"})
    void aWrongPasswordIsAnsweredOnce(String route) throws Exception {
        Checks.aWrongPasswordIsAnsweredOnce((node, who) -> call(node, who, route), REFUSED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"queued-uni", "queued-inner"})
    void aWaiterLeavesWhenItsHttp2StreamIsReset(String route) throws Exception {
        Who who = Who.user();
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_2).build();
        HttpRequest request = Http.request(1, who, "/routes/" + route)
                .timeout(Duration.ofMinutes(1))
                .build();
        assertThat(client.send(request, HttpResponse.BodyHandlers.discarding()).version())
                .isEqualTo(HttpClient.Version.HTTP_2);
        Checks.aWaiterLeavesWithItsClient(1, () -> {
            Future<?> response = client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
            return () -> response.cancel(true);
        });
    }

    @Test
    void aPreflightIsFreeOnlyOnARouteForOptions() throws Exception {
        Who who = Who.anonymous();
        for (int node : List.of(0, 1, 0)) {
            assertThat(preflight(node, who, "options")).isEqualTo(200);
        }
        assertThat(List.of(preflight(0, who, "every-method"), preflight(1, who, "every-method")))
                .containsExactly(200, 429);
    }

    private static int preflight(int node, Who who, String route) throws Exception {
        HttpRequest request = Http.request(node, who, "/routes/" + route)
                .method("OPTIONS", HttpRequest.BodyPublishers.noBody())
                .header("Origin", "http://localhost")
                .header("Access-Control-Request-Method", "GET")
                .build();
        return Http.CLIENT.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    private static Answer call(int node, Who who, String route) throws Exception {
        HttpResponse<String> response = Http.get(node, who, "/routes/" + route);
        return Http.answer(response, response.body());
    }
}
