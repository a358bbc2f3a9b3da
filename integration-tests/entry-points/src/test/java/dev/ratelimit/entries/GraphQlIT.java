package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TwoNodes.class)
class GraphQlIT {
    private static final String REFUSED = "RATE_LIMITED";

    @ParameterizedTest
    @CsvSource({
        "blocking, worker",
        "plain, event-loop",
        "uni, event-loop",
        "blockingUni, worker",
        "stage, event-loop",
        "inner, event-loop"
    })
    void eachCallerHasItsOwnBucket(String field, String thread) throws Exception {
        assertThat(Checks.eachCallerGetsTwoCalls((node, who) -> field(node, who, field), thread, REFUSED))
                .allSatisfy(refusal -> assertThat(refusal.retryAfterSeconds()).isBetween(1000L, 1800L));
    }

    @ParameterizedTest
    @CsvSource({
        "subscription {multi}, event-loop",
        "subscription {publisher}, event-loop",
        "{plain}, event-loop",
        "{blocking}, worker"
    })
    void theSameHoldsOverAWebSocket(String operation, String thread) throws Exception {
        Checks.eachCallerGetsTwoCalls(
                (node, who) -> {
                    Checks.Held held = overWebSocket(node, who, operation);
                    held.leave().close();
                    return held.first();
                },
                thread,
                REFUSED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"onWorker", "onEventLoop"})
    void eachAliasIsChargedAndOnlyThoseOverTheLimitFail(String field) throws Exception {
        JsonObject response = query(0, Who.user(), "{a:F b:F c:F d:F e:F}".replace("F", field));

        List<String> refused = response.getJsonObject("data").stream()
                .filter(alias -> alias.getValue() == null)
                .map(Map.Entry::getKey)
                .toList();
        assertThat(refused).hasSize(2);
        assertThat(errors(response))
                .allMatch(error -> code(error).equals(REFUSED))
                .extracting(error -> error.getJsonArray("path").getString(0))
                .containsExactlyInAnyOrderElementsOf(refused);
    }

    @ParameterizedTest
    @CsvSource({"batchOnWorker, worker", "batchOnEventLoop, event-loop"})
    void eachFieldOfABatchIsCharged(String field, String thread) throws Exception {
        Who who = Who.user();
        String query = "{items {id f:" + field + "}}";

        assertThat(query(0, who, query).encode()).contains(thread).doesNotContain("errors");
        assertThat(errors(query(1, who, query)))
                .allMatch(error -> code(error).equals(REFUSED))
                .extracting(error -> error.getJsonArray("path").encode())
                .containsExactlyInAnyOrder("[\"items\",0,\"f\"]", "[\"items\",1,\"f\"]");
        assertThat(field(1, who, "onWorker").text()).as("the third token").isEqualTo(Here.WORKER);
    }

    @Test
    void theSlotOfASubscriptionIsHeldUntilTheClientLeaves() throws Exception {
        Checks.aSlotIsHeldUntilTheClientLeaves((node, who) -> overWebSocket(node, who, "subscription {hold}"), REFUSED);
    }

    @Test
    void theKeyAndTheCostMayBeArguments() throws Exception {
        String field = "metered(account: \"" + Who.name() + "\", cost: N)";
        assertThat(field(0, Who.user(), field.replace("N", "6")).text()).isEqualTo("6");
        assertThat(field(1, Who.user(), field.replace("N", "5")).text()).isEqualTo(REFUSED);
        assertThat(field(1, Who.user(), field.replace("N", "11"))).isEqualTo(new Answer(REFUSED, 0));
        assertThat(field(0, Who.user(), field.replace("N", "0")).text()).isEqualTo("BAD_REQUEST");
    }

    @Test
    void aFieldFailsIfItsMethodThrows() throws Exception {
        Who who = Who.user();
        Checks.onlyFailuresCount(
                password -> field(0, who, "guess(password: \"" + password + "\")"), Here.EVENT_LOOP, "Wrong", REFUSED);
    }

    @Test
    void aWaiterLeavesWithItsClient() throws Exception {
        Who who = Who.user();
        assertThat(field(0, who, "queued").text()).isEqualTo(Here.EVENT_LOOP);
        Checks.aWaiterLeavesWithItsClient(
                1,
                () -> Http.open(
                        1,
                        who,
                        "POST /graphql",
                        JsonObject.of("query", "{queued}").encode()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "blocking", "uni"})
    void aWrongPasswordIsAnsweredOnce(String field) throws Exception {
        Checks.aWrongPasswordIsAnsweredOnce((node, who) -> field(node, who, field), REFUSED);
    }

    private static Answer field(int node, Who who, String field) throws Exception {
        HttpResponse<String> response = post(node, who, "{" + field + "}");
        return response.statusCode() == 200 ? answer(new JsonObject(response.body())) : Http.answer(response, "");
    }

    private static JsonObject query(int node, Who who, String query) throws Exception {
        return new JsonObject(post(node, who, query).body());
    }

    private static HttpResponse<String> post(int node, Who who, String query) throws Exception {
        HttpRequest request = Http.request(node, who, "/graphql")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(
                        JsonObject.of("query", query).encode()))
                .build();
        return Http.CLIENT.send(request, HttpResponse.BodyHandlers.ofString());
    }

    private static Checks.Held overWebSocket(int node, Who who, String operation) throws InterruptedException {
        ClientSocket socket = ClientSocket.open(node, who, "/graphql", "graphql-transport-ws");
        assertThat(socket.send(JsonObject.of("type", "connection_init").encode())
                        .next()
                        .text())
                .contains("connection_ack");
        socket.send(JsonObject.of("type", "subscribe", "id", "1", "payload", JsonObject.of("query", operation))
                .encode());
        Object payload = new JsonObject(socket.next().text()).getValue("payload");
        JsonObject response =
                payload instanceof JsonArray errors ? JsonObject.of("errors", errors) : (JsonObject) payload;
        return new Checks.Held(answer(response), socket);
    }

    private static Answer answer(JsonObject response) {
        if (!response.containsKey("errors")) {
            return new Answer(String.valueOf(
                    response.getJsonObject("data").iterator().next().getValue()));
        }
        JsonObject error = errors(response).get(0);
        return new Answer(
                code(error), error.getJsonObject("extensions", new JsonObject()).getLong("retryAfter", 0L));
    }

    private static List<JsonObject> errors(JsonObject response) {
        return response.getJsonArray("errors").stream()
                .map(JsonObject.class::cast)
                .toList();
    }

    private static String code(JsonObject error) {
        return error.getJsonObject("extensions", new JsonObject()).getString("code", error.getString("message"));
    }
}
