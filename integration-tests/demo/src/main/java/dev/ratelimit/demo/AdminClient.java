package dev.ratelimit.demo;

import dev.ratelimit.harness.Node;
import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;

/** The example's operator, who uses the routes of administration. */
record AdminClient(String password) {
    static final String USER = "operator";
    static final String ROOT = "/q/rate-limit/";

    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    JsonArray top(Node node, String policy) throws IOException, InterruptedException {
        return new JsonArray(send(node, "GET", "policies/" + policy + "/top", ""));
    }

    void block(Node node, String policy, String id) throws IOException, InterruptedException {
        send(node, "PUT", "policies/" + policy + "/caller/limit?id=" + id, "{\"limit\":\"blocked\",\"for\":\"1h\"}");
    }

    private String send(Node node, String method, String path, String body) throws IOException, InterruptedException {
        String login = Base64.getEncoder().encodeToString((USER + ":" + password).getBytes(StandardCharsets.UTF_8));
        HttpResponse<String> answer = CLIENT.send(
                HttpRequest.newBuilder(node.uri(ROOT + path))
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .header("Authorization", "Basic " + login)
                        .timeout(Duration.ofSeconds(30))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        if (answer.statusCode() != 200) {
            throw new IOException(method + " " + path + " answered " + answer.statusCode() + ": " + answer.body());
        }
        return answer.body();
    }
}
