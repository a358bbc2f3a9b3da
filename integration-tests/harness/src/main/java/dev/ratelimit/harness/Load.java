package dev.ratelimit.harness;

import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Sends requests and records each as a {@link Call}.
 *
 * <p>The calling thread keeps the pace, and a pool sends, so a slow answer delays no other request until the pool is
 * full. Each call is stamped by the thread that sends it: time spent waiting for the pool is not part of the call.
 */
public final class Load implements AutoCloseable {

    private static final int MAX_IN_FLIGHT = 300;
    private static final Duration ANSWER_WITHIN = Duration.ofSeconds(30);
    private static final long SEED = 1;

    private final ExecutorService pool = Executors.newFixedThreadPool(MAX_IN_FLIGHT);
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private record Due(long afterNanos, Request request) {}

    public Call once(Request request) {
        return inTurn(1, turn -> request).all().get(0);
    }

    /** Sends each request when the one before has its answer. */
    public Calls inTurn(int count, IntFunction<Request> request) {
        return new Calls(
                IntStream.range(0, count).mapToObj(request).map(this::send).toList());
    }

    /** Sends the requests together, each from its own thread. */
    public Calls atOnce(int count, IntFunction<Request> request) {
        if (count > MAX_IN_FLIGHT) {
            throw new IllegalArgumentException("At most " + MAX_IN_FLIGHT + " requests can go at once, not " + count);
        }
        List<Request> requests = IntStream.range(0, count).mapToObj(request).toList();
        CompletableFuture<Void> go = new CompletableFuture<>();
        List<CompletableFuture<Call>> calls = requests.stream()
                .map(each -> CompletableFuture.supplyAsync(
                        () -> {
                            go.join();
                            return send(each);
                        },
                        pool))
                .toList();
        go.complete(null);
        return await(calls);
    }

    /**
     * Keeps so many requests open until {@code done} completes, or for at most five minutes. A connection that fails
     * pauses before it tries again, so that it does not starve a node that is starting.
     */
    public CompletableFuture<Calls> flatOut(int connections, IntFunction<Request> request, Future<?> done) {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(5);
        Queue<Call> calls = new ConcurrentLinkedQueue<>();
        IntFunction<Runnable> connection = first -> () -> {
            for (int turn = first;
                    turn < 100_000_000 && !done.isDone() && System.nanoTime() - deadline < 0;
                    turn += connections) {
                Call call = send(request.apply(turn));
                calls.add(call);
                LockSupport.parkNanos(call.status() == 0 ? TimeUnit.MILLISECONDS.toNanos(200) : 0);
            }
        };
        return CompletableFuture.allOf(IntStream.range(0, connections)
                        .mapToObj(first -> CompletableFuture.runAsync(connection.apply(first), pool))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> new Calls(List.copyOf(calls)));
    }

    /** Sends each sender's requests at its rate, whatever the answers are. */
    public Calls paced(Duration length, List<Sender> senders) throws InterruptedException {
        List<Due> schedule = schedule(length, senders);
        List<CompletableFuture<Call>> calls = new ArrayList<>();
        long start = System.nanoTime();
        for (Due due : schedule) {
            TimeUnit.NANOSECONDS.sleep(start + due.afterNanos() - System.nanoTime());
            calls.add(CompletableFuture.supplyAsync(() -> send(due.request()), pool));
        }
        return await(calls);
    }

    @Override
    public void close() {
        pool.shutdownNow();
    }

    /** Each request goes at a random point of its slot. In strict step, one sender would always get the next token. */
    private static List<Due> schedule(Duration length, List<Sender> senders) {
        Random random = new Random(SEED);
        List<Due> schedule = new ArrayList<>();
        for (Sender sender : senders) {
            double slotNanos = 1e9 / sender.perSecond();
            long count = sender.perSecond() * length.toMillis() / 1000;
            for (int n = 0; n < count; n++) {
                schedule.add(new Due(
                        (long) ((n + random.nextDouble()) * slotNanos),
                        sender.request().apply(n)));
            }
        }
        schedule.sort(Comparator.comparingLong(Due::afterNanos));
        return schedule;
    }

    private Call send(Request request) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(request.uri()).timeout(ANSWER_WITHIN);
        request.headers().forEach(builder::header);
        long sent = System.nanoTime();
        try {
            HttpResponse<String> response = client.send(builder.build(), HttpResponse.BodyHandlers.ofString());
            return new Call(request, sent, System.nanoTime(), response.statusCode(), response.body());
        } catch (IOException e) {
            return new Call(request, sent, System.nanoTime(), 0, e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Call(request, sent, System.nanoTime(), 0, e.toString());
        }
    }

    private static Calls await(List<CompletableFuture<Call>> calls) {
        return new Calls(calls.stream().map(CompletableFuture::join).toList());
    }
}
