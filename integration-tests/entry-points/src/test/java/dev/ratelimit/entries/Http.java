package dev.ratelimit.entries;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;

/** HTTP requests to the nodes. */
final class Http {
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    static HttpRequest.Builder request(int node, Who who, String path) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(TwoNodes.uri(node, path)).timeout(Checks.PATIENCE);
        who.headers().forEach(request::header);
        return request;
    }

    static HttpResponse<String> get(int node, Who who, String path) throws IOException, InterruptedException {
        return CLIENT.send(request(node, who, path).build(), HttpResponse.BodyHandlers.ofString());
    }

    static Answer answer(HttpResponse<?> response, String body) {
        return response.statusCode() == 200
                ? new Answer(body)
                : new Answer(
                        Integer.toString(response.statusCode()),
                        response.headers().firstValueAsLong("Retry-After").orElse(0));
    }

    /** Sends a request over a connection of its own, which the test can break. */
    static Socket open(int node, Who who, String methodAndPath, String json) throws IOException {
        URI uri = TwoNodes.uri(node, "");
        StringBuilder request = new StringBuilder(methodAndPath + " HTTP/1.1\r\nHost: localhost\r\n");
        who.headers().forEach((name, value) -> request.append(name + ": " + value + "\r\n"));
        request.append("Content-Type: application/json\r\nContent-Length: " + json.length() + "\r\n\r\n" + json);
        Socket socket = new Socket(uri.getHost(), uri.getPort());
        socket.getOutputStream().write(request.toString().getBytes(StandardCharsets.UTF_8));
        return socket;
    }
}
