package dev.ratelimit.databases;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.RedisProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two nodes call an upstream through the real REST client, under {@code 2/s queue 20}. */
@EnabledIf(value = "dev.ratelimit.harness.RedisProcess#isAvailable", disabledReason = "redis-server is not installed")
class UpstreamIT {
    private static final int WARM_UP = 2;
    private static final int REFUSED = WARM_UP + 1;
    private static final int WAITING = 10;

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final List<Long> arrivalMillis = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCallsThatWaitOnBothNodesSitOutRetryAfter(boolean asDate) throws Exception {
        HttpServer upstream = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        upstream.createContext("/", exchange -> answer(exchange, asDate));
        upstream.start();
        try (RedisProcess redis = RedisProcess.started()) {
            NodeSpec spec = NodeSpec.standard()
                    .withRedis(redis)
                    .withProperty(
                            "quarkus.rest-client.carrier.url",
                            "http://127.0.0.1:" + upstream.getAddress().getPort());
            try (Cluster cluster = Cluster.start(
                    Path.of("target/quarkus-app/quarkus-run.jar"),
                    Path.of("target/nodes/upstream"),
                    List.of(spec, spec))) {
                track(cluster, WARM_UP);

                assertThat(track(cluster, WAITING + 2))
                        .containsOnlyOnce("refused")
                        .containsOnly("refused", "ok");
            }
        } finally {
            upstream.stop(0);
        }

        // A call can be late, but none is early.
        for (int call = 0; call < WAITING; call++) {
            assertThat(arrivalMillis.get(REFUSED + 1 + call) - arrivalMillis.get(REFUSED))
                    .isGreaterThanOrEqualTo(3000 + 500 * call);
        }
    }

    private List<String> track(Cluster cluster, int calls) {
        List<CompletableFuture<HttpResponse<String>>> sent = IntStream.range(0, calls)
                .mapToObj(turn -> HttpRequest.newBuilder(cluster.node(turn).uri("/parcels"))
                        .timeout(Duration.ofMinutes(1))
                        .build())
                .map(request -> client.sendAsync(request, HttpResponse.BodyHandlers.ofString()))
                .toList();
        return sent.stream().map(answer -> answer.join().body()).toList();
    }

    private void answer(HttpExchange exchange, boolean asDate) throws IOException {
        boolean refuses = arrivalMillis.size() == REFUSED;
        arrivalMillis.add(System.nanoTime() / 1_000_000);
        if (refuses) {
            String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                    OffsetDateTime.now(ZoneOffset.UTC).plusSeconds(4));
            exchange.getResponseHeaders().add("Retry-After", asDate ? date : "3");
        }
        exchange.sendResponseHeaders(refuses ? 429 : 200, 2);
        exchange.getResponseBody().write("ok".getBytes(StandardCharsets.UTF_8));
        exchange.close();
    }
}
