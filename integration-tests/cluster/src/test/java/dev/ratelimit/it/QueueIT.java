package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One queue of 5/s, entered through two JVMs. */
@ExtendWith(SharedNodes.class)
class QueueIT {

    private static final long SPACING_MILLIS = 200;
    /** How far the nodes' ideas of the cluster's time may differ. */
    private static final long SKEW_MILLIS = 25;

    private static final int PATIENCE_MILLIS = 1000;

    /** @param status 0 if the client gave up */
    private record Attempt(String name, int status, long endedAtMillis) {}

    /** No call may ever start early. A stalled machine makes calls late, so one round in ten must be on time. */
    @Test
    void eightCallsAtOnceStart200MillisecondsApartAndTwoAreRefusedAtOnce(Nodes nodes) {
        List<Long> admitted = List.of();
        List<Long> refused = List.of();
        for (int round = 0; round < 10 && !onTime(admitted, refused); round++) {
            String user = Nodes.newUser();
            Calls calls = nodes.load().atOnce(8, turn -> nodes.request(turn % 2, user, "/queue/short"));
            assertThat(calls.failures()).isEmpty();
            admitted = answerMillis(calls, Call::admitted);
            refused = answerMillis(calls, Call::refused);
            for (int place = 0; place < admitted.size(); place++) {
                assertThat(admitted.get(place)).isGreaterThanOrEqualTo(place * SPACING_MILLIS - SKEW_MILLIS);
            }
        }

        assertThat(onTime(admitted, refused))
                .as("admitted at %s, refused at %s", admitted, refused)
                .isTrue();
        assertThat(admitted).hasSize(6);
        assertThat(refused).hasSize(2);
    }

    @Test
    void clientsWhoGiveUpNeverRunAndTheRestAreStillServedAtTheRate(Nodes nodes) throws InterruptedException {
        String user = Nodes.newUser();
        int seconds = 8;
        List<CompletableFuture<Attempt>> sent = new ArrayList<>();
        long start = System.nanoTime();
        for (int turn = 0; turn < 10 * seconds; turn++) {
            TimeUnit.NANOSECONDS.sleep(start + TimeUnit.MILLISECONDS.toNanos(100L * turn) - System.nanoTime());
            String name = "call" + turn;
            // Two calls to each node in turn. If they alternated, one node would get every place, and its turns would
            // come just as its longest waiters give up.
            Request request = nodes.request(turn / 2 % 2, user, "/queue/long/" + name);
            sent.add(CompletableFuture.supplyAsync(() -> impatiently(name, request), task -> new Thread(task).start()));
        }
        List<Attempt> attempts = sent.stream().map(CompletableFuture::join).toList();
        // By then the last turn of a full queue has come.
        Thread.sleep(2000);

        Map<String, Long> starts = starts(nodes);
        List<Attempt> gaveUp =
                attempts.stream().filter(attempt -> attempt.status() == 0).toList();
        assertThat(attempts).extracting(Attempt::status).containsOnly(0, 200, 429);
        assertThat(gaveUp).anyMatch(attempt -> !starts.containsKey(attempt.name()));
        // A turn can come while the news of the disconnect is on its way.
        assertThat(gaveUp)
                .allSatisfy(attempt ->
                        assertThat(starts.getOrDefault(attempt.name(), 0L)).isLessThan(attempt.endedAtMillis() + 250));
        assertThat(attempts.stream().filter(attempt -> attempt.status() == 200).count())
                .isBetween(4L * seconds, 5L * (seconds + 2));
    }

    private static boolean onTime(List<Long> admitted, List<Long> refused) {
        return !refused.isEmpty()
                && refused.stream().allMatch(millis -> millis < SPACING_MILLIS)
                && IntStream.range(0, admitted.size())
                        .allMatch(place -> admitted.get(place) < (place + 1) * SPACING_MILLIS);
    }

    /** In order, from the first request. */
    private static List<Long> answerMillis(Calls calls, Predicate<Call> which) {
        long first = calls.all().stream().mapToLong(Call::sentNanos).min().orElseThrow();
        return calls.all().stream()
                .filter(which)
                .map(call -> TimeUnit.NANOSECONDS.toMillis(call.answeredNanos() - first))
                .sorted()
                .toList();
    }

    /** Uses a plain socket, because Java 17's HTTP client does not say when it has hung up. */
    private static Attempt impatiently(String name, Request request) {
        String head = "GET " + request.uri().getPath() + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: "
                + request.headers().get("Authorization") + "\r\n\r\n";
        int status;
        try (Socket socket = new Socket(request.uri().getHost(), request.uri().getPort())) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.getOutputStream().write(head.getBytes(StandardCharsets.US_ASCII));
            status = Integer.parseInt(
                    new String(socket.getInputStream().readNBytes(12), StandardCharsets.US_ASCII).substring(9));
        } catch (SocketTimeoutException gaveUp) {
            status = 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Attempt(name, status, System.currentTimeMillis());
    }

    private static Map<String, Long> starts(Nodes nodes) {
        return Stream.of(0, 1)
                .flatMap(node -> nodes.at(node).get("/queue/starts").asString().lines())
                .map(line -> line.split(" ", 2))
                .collect(Collectors.toMap(fields -> fields[0], fields -> Long.valueOf(fields[1])));
    }
}
