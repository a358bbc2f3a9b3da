package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.http.HttpCalls;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jboss.logging.MDC;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Queues in a real application with four workers. Their rate is one an hour, so only the test moves them on. */
class WaitingTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .default.global=1/h queue 5788
            .watched.global=1/h queue 1
            .brisk.global=3000/s queue 1000
            .ample.global=1000000000/s
            quarkus.thread-pool.max-threads=4
            quarkus.http.accept-backlog=8192
            """);

    @RequestScoped
    public static class Note {
        private String text;

        public String get() {
            return text;
        }

        public void set(String text) {
            this.text = text;
        }
    }

    @ApplicationScoped
    public static class Service {
        @Inject
        Note note;

        @RateLimited
        public String parks() {
            return "ok";
        }

        @RateLimited
        public Uni<String> waits(String name) {
            RAN.add(name);
            return Uni.createFrom()
                    .item(note.get() + " " + MDC.get("who") + " "
                            + Thread.currentThread().getName());
        }
    }

    @Path("/")
    public static class Resource {
        @Inject
        Service service;

        @Inject
        Note note;

        @GET
        @Path("queued")
        @RateLimited
        public String queued(@QueryParam("name") String name) {
            RAN.add(String.valueOf(name));
            return "ok";
        }

        @POST
        @Path("queued")
        @RateLimited
        public String echo(String body) {
            return body;
        }

        @GET
        @Path("impatient")
        @RateLimited(maxWait = "90m")
        public String impatient() {
            return "ok";
        }

        @GET
        @Path("parks")
        public String parks() {
            return service.parks();
        }

        @GET
        @Path("bean")
        public Uni<String> bean(@QueryParam("name") String name) {
            note.set(name);
            MDC.put("who", name);
            return service.waits(name);
        }

        @GET
        @Path("blocking-bean")
        @io.smallrye.common.annotation.Blocking
        public Uni<String> blockingBean(@QueryParam("name") String name) {
            return bean(name);
        }

        @GET
        @Path("awaits")
        public String awaits() {
            return bean("awaits").await().indefinitely();
        }

        @GET
        @Path("free")
        public String free() {
            return "free";
        }
    }

    @Singleton
    public static class BrokenListener implements DecisionListener {
        @Override
        public void admitted(Ticket permit) {
            fail(permit.policy().name());
        }

        @Override
        public void refused(LimitResult.Refused refused) {
            fail(refused.policy());
        }

        private static void fail(String policy) {
            if (policy.equals("watched")) {
                throw new IllegalStateException("staged");
            }
        }
    }

    @Path("/long")
    public static class LongRequests {
        @Inject
        RateLimiter limiter;

        @Inject
        HttpCalls contexts;

        @GET
        @Path("watched")
        @RateLimited("watched")
        public String watched() {
            return "ok";
        }

        /** Sends how many calls waited, the end handlers of the request, and the bytes by which the heap grew. */
        @GET
        @Path("stream")
        @Produces(MediaType.SERVER_SENT_EVENTS)
        public Multi<Long> stream(RoutingContext routing) {
            long before = liveHeap();
            Uni<Permit> waits = limiter.policy("brisk").acquire();
            Uni<Permit> passes = limiter.policy("ample").acquire();
            return Multi.createFrom()
                    .range(0, 1_000_000)
                    .onItem()
                    .transformToUni(i -> i < 3000 ? waits : passes)
                    .merge(500)
                    .filter(permit -> !permit.waited().isZero())
                    .collect()
                    .with(Collectors.counting())
                    .onItem()
                    .transformToMulti(waited -> Multi.createFrom()
                            .items(waited, (long) routing.addEndHandler(end -> {}), liveHeap() - before));
        }

        /** Counts the times that two threads of one request were each given an account of their own. */
        @GET
        @Path("race")
        public long race(RoutingContext routing) {
            AtomicInteger arrived = new AtomicInteger();
            long split = 0;
            for (int round = 1; round <= 300; round++) {
                routing.data().values().removeIf(HttpCall.class::isInstance);
                int both = 2 * round;
                Supplier<HttpCall> together = () -> {
                    arrived.incrementAndGet();
                    for (int spins = 0; spins < 1_000_000 && arrived.get() < both; spins++) {
                        Thread.onSpinWait();
                    }
                    return contexts.of(routing);
                };
                CompletableFuture<HttpCall> other = CompletableFuture.supplyAsync(together);
                split += together.get().equals(other.join()) ? 0 : 1;
            }
            return split;
        }

        private static long liveHeap() {
            ManagementFactory.getMemoryMXBean().gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        }
    }

    static final Queue<String> RAN = new ConcurrentLinkedQueue<>();

    @Inject
    TestRateLimits limits;

    @Inject
    Engine engine;

    @BeforeEach
    void takeTheOnlyToken() {
        limits.advance(Duration.ofDays(365));
        limits.resetAll();
        given().get("/queued");
        RAN.clear();
    }

    private void awaitWaiting(int count) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .until(() -> engine.limiter().waiting("default"), waiting -> waiting == count);
    }

    private Socket join(String path) throws IOException {
        int before = engine.limiter().waiting("default");
        Socket socket = Apps.send("GET " + path + " HTTP/1.1\r\nConnection: close");
        awaitWaiting(before + 1);
        return socket;
    }

    @Test
    void thousandsWaitWithoutAThreadWhileOtherEndpointsAnswer() throws IOException {
        List<Socket> waiters = new ArrayList<>();
        for (int i = 0; i < 5788; i++) {
            waiters.add(Apps.send("GET /queued HTTP/1.1"));
        }
        awaitWaiting(5788);
        assertThat(given().get("/free").asString()).isEqualTo("free");
        assertThat(Apps.statuses(1, "/queued")).containsExactly(429);
        assertThat(RAN).isEmpty();

        limits.advance(Duration.ofHours(5788));
        for (Socket waiter : waiters) {
            assertThat(Apps.status(waiter)).isEqualTo(200);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/queued", "/bean"})
    void aClientThatLeavesNeverRunsAndItsTurnGoesToTheNext(String path) throws IOException {
        Socket leaver = join(path + "?name=leaver");
        Socket stayer = join(path + "?name=stayer");
        leaver.close();
        awaitWaiting(1);
        limits.advance(Duration.ofHours(1));
        assertThat(Apps.status(stayer)).isEqualTo(200);
        limits.advance(Duration.ofHours(2));
        await().during(Duration.ofMillis(200)).until(() -> List.copyOf(RAN).equals(List.of("stayer")));
    }

    @ParameterizedTest
    @CsvSource({"/bean, ann ann vert.x-eventloop", "/blocking-bean, ann ann executor-thread"})
    void requestScopeLoggingContextAndThreadKindSurviveTheWait(String path, String seen) throws IOException {
        try (Socket waiter = join(path + "?name=ann")) {
            limits.advance(Duration.ofHours(1));
            assertThat(new String(waiter.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .contains(seen);
        }
    }

    @Test
    void theBodyIsStillThereAfterTheWait() {
        CompletableFuture<String> echoed = CompletableFuture.supplyAsync(
                () -> given().body("x".repeat(200_000)).post("/queued").asString());
        awaitWaiting(1);
        limits.advance(Duration.ofHours(1));
        assertThat(echoed.join()).hasSize(200_000);
    }

    @Test
    void parkedCallsTakeAtMostHalfOfTheWorkers() throws IOException {
        List<Socket> parked = List.of(join("/parks"), join("/parks"));
        assertThat(Apps.statuses(3, "/parks")).containsOnly(429);
        assertThat(given().get("/free").asString()).isEqualTo("free");

        parked.get(0).close();
        awaitWaiting(1);
        limits.advance(Duration.ofHours(1));
        assertThat(Apps.status(parked.get(1))).isEqualTo(200);
    }

    @Test
    void workersThatAllAwaitAUniDoNotDeadlock() throws IOException {
        List<Socket> all = List.of(join("/awaits"), join("/awaits"), join("/awaits"), join("/awaits"));
        limits.advance(Duration.ofHours(4));
        for (Socket waiter : all) {
            assertThat(Apps.status(waiter)).isEqualTo(200);
        }
    }

    @Test
    void maxWaitRefusesWhatWouldWaitLonger() throws IOException {
        Socket first = join("/impatient");
        assertThat(Apps.statuses(1, "/impatient")).containsExactly(429);
        limits.advance(Duration.ofHours(1));
        assertThat(Apps.status(first)).isEqualTo(200);
    }

    @Test
    void aListenerThatThrowsChangesNoAnswer() throws IOException {
        assertThat(Apps.statuses(1, "/long/watched")).containsExactly(200);
        Socket waiter = Apps.send("GET /long/watched HTTP/1.1");
        await().until(() -> engine.limiter().waiting("watched") == 1);
        assertThat(Apps.statuses(1, "/long/watched")).containsExactly(429);
        limits.advance(Duration.ofHours(1));
        assertThat(Apps.status(waiter)).isEqualTo(200);
    }

    @Test
    void aStreamThatMakesAMillionCallsKeepsNothingOfThem() {
        long[] figures = given().get("/long/stream")
                .asString()
                .lines()
                .filter(line -> line.startsWith("data:"))
                .mapToLong(line -> Long.parseLong(line.substring("data:".length())))
                .toArray();
        assertThat(figures[0]).as("calls that waited").isGreaterThan(100);
        assertThat(figures[1]).as("end handlers").isLessThan(10);
        assertThat(figures[2]).as("heap growth").isLessThan(16 << 20);
    }

    @Test
    void twoThreadsOfOneRequestShareItsAccount() {
        assertThat(given().get("/long/race").asString()).isEqualTo("0");
    }
}
