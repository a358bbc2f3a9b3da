package dev.ratelimit.entries;

import static dev.ratelimit.entries.Driver.ReturnType.BLOCKING;
import static dev.ratelimit.entries.Driver.ReturnType.MULTI;
import static dev.ratelimit.entries.Driver.ReturnType.PLAIN;
import static dev.ratelimit.entries.Driver.ReturnType.STAGE;
import static dev.ratelimit.entries.Driver.ReturnType.UNI;

import dev.ratelimit.entries.proto.Text;
import io.vertx.core.json.JsonObject;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * How {@link EndingsIT} calls one entry point. A new entry point needs a method for each return type in the package {@code endings}, and a
 * driver in {@link #all}.
 *
 * @param cancels the return types whose call is cancelled when its client leaves
 */
record Driver(String name, Rule rule, Set<ReturnType> types, Set<ReturnType> cancels, Client client) {

    enum ReturnType {
        /** A plain value on the event loop, so its work cannot take time. */
        PLAIN,
        BLOCKING,
        UNI,
        STAGE,
        MULTI;

        String lowerCase() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What a call is judged by. */
    enum Rule {
        HTTP_STATUS,
        RESULT,
        /** As {@link #RESULT}, and a message that waits is still delivered after its client has left. */
        RESULT_OF_MESSAGE
    }

    interface Client {
        /** Starts a call, and does not wait for its answer. Closing the result makes the client leave. */
        AutoCloseable start(int node, Who who, ReturnType type, String key) throws Exception;
    }

    static List<Driver> all(List<GrpcClient> grpc) {
        Set<ReturnType> every = EnumSet.allOf(ReturnType.class);
        Set<ReturnType> noStage = EnumSet.of(PLAIN, BLOCKING, UNI, MULTI);
        return List.of(
                new Driver("REST", Rule.HTTP_STATUS, every, Set.of(UNI, STAGE, MULTI), http("rest")),
                new Driver("paths", Rule.HTTP_STATUS, every, Set.of(UNI, STAGE, MULTI), http("paths")),
                new Driver("route", Rule.HTTP_STATUS, every, Set.of(MULTI), http("routes")),
                new Driver("gRPC", Rule.RESULT, noStage, Set.of(UNI, MULTI), grpc(grpc)),
                new Driver("GraphQL", Rule.RESULT, every, Set.of(MULTI), Driver::graphQl),
                new Driver("WebSocket", Rule.RESULT_OF_MESSAGE, noStage, Set.of(MULTI), Driver::webSocket),
                new Driver(
                        "bean", Rule.RESULT, EnumSet.range(BLOCKING, MULTI), Set.of(UNI, STAGE, MULTI), http("bean")),
                new Driver("code", Rule.RESULT, EnumSet.of(BLOCKING, UNI), Set.of(UNI), http("code")));
    }

    private static Client http(String entry) {
        return (node, who, type, key) ->
                Http.open(node, who, "GET /endings/" + entry + "/" + type.lowerCase() + "/" + key, "");
    }

    private static Client grpc(List<GrpcClient> clients) {
        Map<ReturnType, String> methods = Map.of(
                PLAIN,
                "ObserverEndings/Plain",
                BLOCKING,
                "ObserverEndings/Blocking",
                UNI,
                "ReactiveEndings/Uni",
                MULTI,
                "ReactiveEndings/Multi");
        return (node, who, type, key) -> {
            GrpcClient.Sent sent = clients.get(node)
                    .send(
                            methods.get(type),
                            GrpcClient.metadata(who),
                            Text.newBuilder().setValue(key).build());
            return () -> sent.call.cancel("Enough", null);
        };
    }

    private static AutoCloseable graphQl(int node, Who who, ReturnType type, String key) throws Exception {
        String field = "{" + type.lowerCase() + "Ending(key: \"" + key + "\")}";
        return type == MULTI
                ? GraphQlIT.connect(node, who).send(GraphQlIT.subscribe("1", "subscription " + field))
                : Http.open(
                        node,
                        who,
                        "POST /graphql",
                        JsonObject.of("query", field).encode());
    }

    /** Leaving waits until the server has noticed. Quarkus logs an error for a reply that it writes a moment before that. */
    private static AutoCloseable webSocket(int node, Who who, ReturnType type, String key) throws Exception {
        ClientSocket socket = ClientSocket.open(node, who, "/endings/sockets/" + type.lowerCase())
                .send(key);
        return () -> {
            socket.abort();
            Checks.soon()
                    .until(() -> Http.get(node, new Who(Map.of()), "/work/" + key + "/socket")
                            .body()
                            .equals("closed"));
        };
    }
}
