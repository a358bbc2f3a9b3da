package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.Permit;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Refusal;
import dev.ratelimit.Usage;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.http.Headers;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FromCodeTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .llm.per-key=100/d
            .llm.key=header:X-Key
            .requests.per-key=2/d
            .requests.global=10/d
            .meter.per-key=2/h burst 40
            .queue.global=1/h queue 2
            .off.per-key=1/d
            .off.mode=disabled
            .trial.per-key=1/h
            .trial.mode=shadow
            .three.per-key=3/h
            .observed.per-key=1/h
            .observed.mode=shadow
            """);

    @Path("/")
    public static class Resource {
        @Inject
        RateLimiter limiter;

        @GET
        @Path("complete")
        @RateLimited(value = "llm", costFrom = "estimate")
        public void complete(@QueryParam("estimate") int estimate, @QueryParam("actual") int actual) {
            limiter.currentPermit().settle(actual);
        }

        @GET
        @Path("stream")
        @RateLimited(value = "llm", cost = 60)
        @Produces("text/event-stream")
        public Multi<Long> stream(@QueryParam("items") int items) {
            Permit permit = limiter.currentPermit();
            AtomicLong sent = new AtomicLong();
            Multi<Long> first = Multi.createFrom().items(1L, 2L, 3L);
            return (items == 3
                            ? first
                            : first.onCompletion().switchTo(Multi.createFrom().nothing()))
                    .invoke(sent::incrementAndGet)
                    .onTermination()
                    .invoke(() -> {
                        permit.settle(sent.get());
                        permit.settle(99);
                    });
        }

        @GET
        @Path("by-hand")
        public Uni<Void> byHand() {
            return limiter.policy("llm").cost(60).acquire().replaceWithVoid();
        }

        /** The status is an error, since only those get the {@code Retry-After} of a caught refusal. */
        @GET
        @Path("loop")
        public Response loop() {
            RateLimiter.Call call = limiter.policy("three");
            call.acquireAndAwait();
            try {
                call.cost(3).acquireAndAwait();
            } catch (RateLimitExceededException refused) {
                call.acquireAndAwait();
                call.acquireAndAwait();
            }
            return Response.status(400).build();
        }

        @GET
        @Path("shadowed")
        @RateLimited("trial")
        @RateLimited("three")
        @RateLimited("off")
        public void shadowed() {}

        @GET
        @Path("observed")
        @RateLimited("observed")
        public void observed() {}
    }

    @Singleton
    public static class Refusals {
        final Queue<Refusal> seen = new ConcurrentLinkedQueue<>();

        void refused(@jakarta.enterprise.event.ObservesAsync Refusal refusal) {
            seen.add(refusal);
        }
    }

    @Inject
    RateLimiter limiter;

    @Inject
    TestRateLimits limits;

    @Inject
    Refusals refusals;

    @BeforeEach
    void reset() {
        limits.resetAll();
    }

    private static Refusal refusal(RateLimiter.Call call) {
        return catchThrowableOfType(RateLimitExceededException.class, call::acquireAndAwait)
                .refusal();
    }

    private long used(String key) {
        return limiter.policy("llm").key(key).peekAndAwait().used();
    }

    @Test
    void aPermitSettlesOnceFromAnyThread() {
        Permit permit = limiter.policy("llm").key("ann").cost(60).acquireAndAwait();
        CompletableFuture.runAsync(() -> permit.settle(175)).join();
        permit.settle(1);
        assertThat(used("ann")).isEqualTo(175);
        assertThat(limiter.policy("llm").key("ann").peekAndAwait().available()).isZero();
        assertThat(used("bob")).isZero();
    }

    @Test
    void anEndpointSettlesItsOwnPermitInTheBucketThatCodeSees() {
        given().header("X-Key", "ann")
                .get("/complete?estimate=60&actual=10")
                .then()
                .statusCode(204);
        assertThat(used("ann")).isEqualTo(10);
        assertThatThrownBy(limiter::currentPermit).hasMessageContaining("No @RateLimited method");
    }

    @Test
    void aStreamSettlesAtItsEndOrWhenTheClientLeaves() throws IOException {
        given().header("X-Key", "ann").get("/stream?items=3").then().statusCode(200);
        await().until(() -> used("ann") == 3);

        try (Socket client = Apps.send("GET /stream HTTP/1.1\r\nX-Key: bob")) {
            java.util.Scanner events = new java.util.Scanner(client.getInputStream(), StandardCharsets.UTF_8);
            assertThat(events.findWithinHorizon("data:3", 0)).isNotNull();
            assertThat(used("bob")).isEqualTo(60);
        }
        await().until(() -> used("bob") == 3);
    }

    @Test
    void withoutAKeyTheCallerOfTheRequestIsCharged() {
        assertThat(Apps.statuses(2, i -> given().header("X-Key", "ann"), "/by-hand"))
                .containsExactly(204, 429);
        assertThat(used("ann")).isEqualTo(60);
    }

    @Test
    void callsInALoopLeaveTheLastOnesFieldsAndALaterSuccessClearsARefusal() {
        Headers headers = given().get("/loop").then().statusCode(400).extract().headers();
        assertThat(headers.getValues("RateLimit-Policy")).containsExactly("\"three\";q=3;w=3600");
        assertThat(headers.getValue("RateLimit")).startsWith("\"three\";r=0;");
        assertThat(headers.getValues("Retry-After")).isEmpty();
    }

    @Test
    void severalPoliciesAreAllOrNothingAndSettleApart() {
        RateLimiter.Call both = limiter.policy("requests")
                .key("ann")
                .and(limiter.policy("llm").key("ann").cost(60));
        Permit permit = both.acquire().await().indefinitely();
        assertThat(refusal(both).policy()).isEqualTo("llm");
        assertThat(limiter.policy("requests").global().peekAndAwait().used()).isEqualTo(1);

        assertThatThrownBy(() -> permit.settle(5)).hasMessageContaining("several policies");
        permit.settle("llm", 5);
        assertThat(used("ann")).isEqualTo(5);
        assertThat(limiter.policy("requests").key("ann").peekAndAwait().used()).isEqualTo(1);
    }

    @Test
    void peekShowsHowFullAMeterIs() {
        RateLimiter.Call meter = limiter.policy("meter").key("shop");
        meter.cost(40).acquireAndAwait();
        limits.advance(Duration.ofHours(10));
        Usage usage = meter.peek().await().indefinitely();
        assertThat(List.of(usage.burst(), usage.used(), usage.available())).containsExactly(40L, 20L, 20L);
        assertThat(usage.untilRefilled()).isBetween(Duration.ofMinutes(599), Duration.ofHours(10));
    }

    @Test
    void aPauseRefusesWithoutCostingTokensUntilItEndsOrIsReset() {
        RateLimiter.Call call = limiter.policy("requests").key("ann");
        call.global().pauseAndAwait(Duration.ofMinutes(5));
        assertThat(refusal(call).isGlobal()).isTrue();
        assertThat(refusal(call).retryAfter().orElseThrow()).isBetween(Duration.ofMinutes(4), Duration.ofMinutes(5));
        limits.advance(Duration.ofMinutes(5));
        call.cost(2).acquireAndAwait();

        call.pause(Duration.ofDays(9)).await().indefinitely();
        call.reset().await().indefinitely();
        assertThat(call.peekAndAwait().available()).isEqualTo(2);
    }

    @Test
    void aWaitIsReportedShortenedOrCancelled() {
        RateLimiter.Call call = limiter.policy("queue");
        assertThat(call.acquireAndAwait().waited()).isZero();
        assertThat(refusal(call.maxWait(Duration.ofMinutes(1))).reason()).isEqualTo(Refusal.Reason.EXHAUSTED);
        assertThat(refusal(call.cost(4)).reason()).isEqualTo(Refusal.Reason.NEVER_FITS);

        CompletableFuture<Permit> cancelled = call.acquire().subscribeAsCompletionStage();
        CompletableFuture<Permit> next = call.acquire().subscribeAsCompletionStage();
        cancelled.cancel(true);
        limits.advance(Duration.ofHours(1));
        assertThat(next)
                .succeedsWithin(Duration.ofSeconds(10))
                .satisfies(permit -> assertThat(permit.waited().toMinutes()).isEqualTo(60));
    }

    @Test
    void aShadowPolicyOnlyReports() {
        assertThat(given().get("/shadowed").header("RateLimit-Policy")).isEqualTo("\"three\";q=3;w=3600");
        assertThat(Apps.statuses(4, "/shadowed")).containsExactly(204, 204, 429, 429);
        await().until(() -> refusals.seen.stream()
                        .filter(refusal ->
                                refusal.isShadow() && refusal.policy().equals("trial"))
                        .count()
                == 4);
        await().until(() -> refusals.seen.stream()
                        .filter(refusal -> refusal.policy().equals("three"))
                        .count()
                == 2);
    }

    /** The observer of a shadow refusal runs while the request begins, and must not end the request's scope with its own. */
    @Test
    void anObserverLeavesTheRequestsScopeAlone() {
        for (int round = 0; round < 200; round++) {
            limits.resetAll();
            assertThat(Apps.statuses(3, "/observed")).containsOnly(204);
        }
    }

    @Test
    void mistakesNameTheirCause() {
        assertThatThrownBy(() -> limiter.policy("lmm")).hasMessageContaining("not defined");
        assertThatThrownBy(() -> limiter.policy("llm").cost(0)).hasMessageContaining("at least 1");
        assertThatThrownBy(() -> limiter.policy("llm").key("a", "b")).hasMessageContaining("1 part(s)");
        assertThatThrownBy(() -> limiter.policy("llm").address("example.invalid"))
                .hasMessageContaining("Not an IP address");
        assertThatThrownBy(() -> limiter.policy("llm").and(limiter.policy("llm")))
                .hasMessageContaining("only once");
    }

    @Test
    void withoutItsPropertyAdministrationHasNoRoutes() {
        assertThat(Apps.statuses(1, "/q/rate-limit/policies")).containsExactly(404);
    }
}
