package dev.ratelimit.entries;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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

    @Test
    void refusalsOfAPlainFieldKeepTheHeapFlat() throws Exception {
        Who who = Who.user();
        int aliases = 1000;
        int queries = 20;
        String query = IntStream.range(0, aliases)
                .mapToObj(i -> "a" + i + ":onWorker")
                .collect(Collectors.joining(" ", "{", "}"));
        assertThat(errors(query(0, who, query))).hasSize(aliases - 3);
        long before = liveObjects(0);

        for (int i = 0; i < queries; i++) {
            assertThat(errors(query(0, who, query)))
                    .hasSize(aliases)
                    .allMatch(error -> code(error).equals(REFUSED));
        }

        assertThat(liveObjects(0) - before).as("new objects").isLessThan(aliases * queries / 2);
    }

    @Test
    void aWaiterOnABlockingFieldDelaysNoOtherCaller() throws Exception {
        Who who = Who.user();
        assertThat(field(0, who, "queuedOnWorker").text()).isEqualTo(Here.WORKER);
        Checks.aWaiterLeavesWithItsClient(1, () -> {
            Socket waiter = send(1, who, "{queuedOnWorker}");
            Checks.soon().until(() -> Http.get(1, who, "/control/waiting").body(), "1"::equals);
            // New connections go to the event loops in turn.
            for (int i = 0; i < 4 * Runtime.getRuntime().availableProcessors(); i++) {
                try (Socket other = send(1, Who.user(), "{onWorker}")) {
                    other.setSoTimeout((int) Checks.PATIENCE.toMillis());
                    assertThat(other.getInputStream().readNBytes(12))
                            .asString(StandardCharsets.UTF_8)
                            .isEqualTo("HTTP/1.1 200");
                }
            }
            return waiter;
        });
    }

    @Test
    void parallelAliasesOfABlockingFieldPayOnceAndHaveTheirPermits() throws Exception {
        Who who = Who.user();
        assertThat(query(0, who, "{a:onWorker b:onWorker}").encode())
                .isEqualTo("{\"data\":{\"a\":\"worker\",\"b\":\"worker\"}}");
        assertThat(field(1, who, "onWorker").text()).isEqualTo(Here.WORKER);
        assertThat(field(1, who, "onWorker").text()).isEqualTo(REFUSED);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void parallelQueriesOnOneWebSocketPayOnce(int node) throws Exception {
        for (int caller = 0; caller < 5; caller++) {
            try (ClientSocket socket = connect(node, Who.user())) {
                List.of("1", "2", "3").forEach(id -> socket.send(subscribe(id, "{onWorker}")));
                List<String> messages = new ArrayList<>();
                // Each has a result, and then a message that it is complete.
                for (int i = 0; i < 6; i++) {
                    messages.add(socket.next().text());
                }
                assertThat(messages)
                        .filteredOn(message -> message.contains("\"worker\""))
                        .hasSize(3);
            }
        }
    }

    @Test
    void aFieldThatSecurityRejectsIsNotCharged() throws Exception {
        Who who = Who.user();
        for (int node : List.of(0, 1, 0, 1)) {
            assertThat(Checks.unlessRefused(() -> field(node, who, "forAdmins"), REFUSED)
                            .text())
                    .isEqualTo("System error");
        }
        for (int node : List.of(0, 1, 0)) {
            assertThat(Checks.unlessRefused(() -> field(node, who, "onWorker"), REFUSED)
                            .text())
                    .isEqualTo(Here.WORKER);
        }
    }

    @Test
    void aRefusedBatchOfEntitiesGetsErrorsAndOtherEntitiesTheirData() throws Exception {
        Who who = Who.user();
        String query = """
                {_entities(representations: [
                    {__typename: "Product", id: "1"}, {__typename: "Shop", id: "2"}, {__typename: "Product", id: "3"}]) {
                  ... on Product {here} ... on Shop {here}}}""";
        String found = "{\"here\":\"worker\"}";
        assertThat(query(0, who, query).encode()).isEqualTo("{\"data\":{\"_entities\":[F,F,F]}}".replace("F", found));

        for (int node : TwoNodes.BOTH) {
            JsonObject response = query(node, who, query);
            assertThat(response.getJsonObject("data").encode()).isEqualTo("{\"_entities\":[null," + found + ",null]}");
            assertThat(errors(response)).extracting(GraphQlIT::code).containsExactly(REFUSED, REFUSED);
        }
        assertThat(errors(query(0, who, query))).extracting(GraphQlIT::code).containsExactly(REFUSED, REFUSED, REFUSED);
    }

    /** Quarkus replaces the response's end handler for every HTTP method. The client keeps its connections open. */
    @Test
    void theSlotOfAPathIsFreeOnceTheRequestIsAnswered() throws Exception {
        Who who = Who.anonymous();
        for (int node : List.of(0, 1, 0)) {
            HttpRequest request = Http.request(node, who, "/graphql")
                    .method("OPTIONS", HttpRequest.BodyPublishers.noBody())
                    .build();
            HttpResponse<Void> response = Checks.soon()
                    .until(
                            () -> Http.CLIENT.send(request, HttpResponse.BodyHandlers.discarding()),
                            each -> each.statusCode() != 429);
            assertThat(response.headers().firstValue("RateLimit-Policy").orElseThrow())
                    .contains("queries");
        }
    }

    private static long liveObjects(int node) throws Exception {
        return Long.parseLong(
                Http.get(node, Who.anonymous(), "/control/objects").body());
    }

    private static Socket send(int node, Who who, String query) throws Exception {
        return Http.open(
                node, who, "POST /graphql", JsonObject.of("query", query).encode());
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

    static ClientSocket connect(int node, Who who) throws InterruptedException {
        ClientSocket socket = ClientSocket.open(node, who, "/graphql", "graphql-transport-ws");
        assertThat(socket.send(JsonObject.of("type", "connection_init").encode())
                        .next()
                        .text())
                .contains("connection_ack");
        return socket;
    }

    static String subscribe(String id, String operation) {
        return JsonObject.of("type", "subscribe", "id", id, "payload", JsonObject.of("query", operation))
                .encode();
    }

    private static Checks.Held overWebSocket(int node, Who who, String operation) throws InterruptedException {
        ClientSocket socket = connect(node, who).send(subscribe("1", operation));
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
