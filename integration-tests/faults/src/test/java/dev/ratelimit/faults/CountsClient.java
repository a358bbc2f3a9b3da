package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import java.io.IOException;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Calls {@link CountsResource}. A read is empty if the node gives no answer, or withholds it. */
final class CountsClient {
    static final int NO_ANSWER = 0;
    static final int NOT_CONNECTED = -1;
    static final int GUESSES = 5;

    private static final String POLICIES = "quarkus.rate-limit.policies.";
    private static final int ADDRESSES_PER_REQUEST = 10_000;

    private record Answer(int status, String body) {}

    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private int addresses;

    /** Adds a login of {@code 5/15m} that counts failures. */
    static NodeSpec withLogin(NodeSpec spec) {
        return spec.withProperty(POLICIES + "login.per-key", GUESSES + "/15m")
                .withProperty(POLICIES + "login.count", "failures")
                .withProperty(POLICIES + "login.key", "header:X-Key")
                .withProperty(POLICIES + "login.paths", "/counts/login");
    }

    /** Adds a monthly quota, the login with a lockout, and a policy to flood. */
    static NodeSpec withPolicies(NodeSpec spec, int perMonth) {
        // It is about noon in this zone, so that no month ends during a test.
        ZoneOffset zone = ZoneOffset.ofHours(12 - LocalTime.now(ZoneOffset.UTC).getHour());
        return withLogin(spec)
                .withProperty(POLICIES + "login.lockout", "1d")
                .withProperty(POLICIES + "quota.per-key", perMonth + " per calendar month")
                .withProperty(POLICIES + "quota.time-zone", zone.getId())
                .withProperty(POLICIES + "quota.key", "header:X-Key")
                .withProperty(POLICIES + "quota.paths", "/counts/call")
                .withProperty(POLICIES + "sold.per-key", "100/s, 10 per calendar year overage 20")
                .withProperty(POLICIES + "sold.plan-from", "bean:renewal")
                .withProperty(POLICIES + "sold.notify-at", "100%")
                .withProperty(POLICIES + "visits.per-key", "10/10m")
                .withProperty(POLICIES + "visits.key", "ip");
    }

    /**
     * Calls the quota, and returns the status, {@link #NO_ANSWER} or {@link #NOT_CONNECTED}. It is a POST because the JDK's
     * client silently repeats a GET whose connection closes, which would hide a call.
     */
    int call(Node node, int caller) {
        return send(node, "POST", "/counts/call", caller).status();
    }

    /** Makes each of the first callers guess until their bucket is empty. */
    void lockOut(Node node, int callers) {
        for (int guess = 0; guess < GUESSES * callers; guess++) {
            assertThat(send(node, "GET", "/counts/login", guess % callers).status())
                    .isIn(401, 429);
        }
    }

    boolean sell(Node node, int caller) {
        return send(node, "POST", "/counts/sell/" + caller, caller).status() == 200;
    }

    Optional<String> bill(Node node, int caller) {
        return get(node, "/counts/bill/" + caller);
    }

    boolean reset(Node node, int caller) {
        return send(node, "POST", "/counts/reset/" + caller, caller).status() == 200;
    }

    /** Sends addresses that this client has not used before, to each node in turn. */
    void flood(List<Node> nodes, int count) {
        for (int turn = 0; turn < count / ADDRESSES_PER_REQUEST; turn++) {
            String path = "/counts/flood/" + addresses + "/" + ADDRESSES_PER_REQUEST;
            addresses += ADDRESSES_PER_REQUEST;
            assertThat(send(nodes.get(turn % nodes.size()), "POST", path, 0))
                    .isEqualTo(new Answer(200, Integer.toString(ADDRESSES_PER_REQUEST)));
        }
    }

    Optional<List<Long>> used(Node node, int callers) {
        return get(node, "/counts/used/" + callers)
                .map(body -> Stream.of(body.split(",")).map(Long::valueOf).toList());
    }

    Optional<Long> lockedOut(Node node, int callers) {
        return get(node, "/counts/locked-out/" + callers).map(Long::valueOf);
    }

    /** Calls {@link ControlResource}. */
    Optional<Long> control(Node node, String what) {
        return get(node, "/control/" + what).map(Long::valueOf);
    }

    private Optional<String> get(Node node, String path) {
        return Optional.of(send(node, "GET", path, 0))
                .filter(answer -> answer.status() == 200)
                .map(Answer::body);
    }

    private Answer send(Node node, String method, String path, int caller) {
        HttpRequest request = HttpRequest.newBuilder(node.uri(path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .header("X-Key", Integer.toString(caller))
                .timeout(Duration.ofSeconds(30))
                .build();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            return new Answer(response.statusCode(), response.body());
        } catch (ConnectException e) {
            return new Answer(NOT_CONNECTED, e.toString());
        } catch (IOException e) {
            return new Answer(NO_ANSWER, e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Answer(NO_ANSWER, e.toString());
        }
    }
}
