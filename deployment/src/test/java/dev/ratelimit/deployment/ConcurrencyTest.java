package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.Permit;
import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.response.Response;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A slot is held for as long as its call runs, and comes back however the call ends. */
class ConcurrencyTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .one.per-key=1 concurrent
            .bean.global=1 concurrent
            .never.global=blocked
            .mixed.per-key=10/h, 2 concurrent, 50 per calendar day
            .mixed.headers=draft-10, x-ratelimit
            .routed.paths=/routed/*
            .routed.per-key=9/h, 1 concurrent
            """);

    static final AtomicInteger STARTED = new AtomicInteger();
    static volatile CompletableFuture<String> gate;

    @Path("/")
    public static class Resource {
        @GET
        @Path("blocking")
        @RateLimited("one")
        public String blocking() {
            return started().join();
        }

        @GET
        @Path("uni")
        @RateLimited("one")
        public Uni<String> uni() {
            return Uni.createFrom().completionStage(started());
        }

        @GET
        @Path("stage")
        @RateLimited("one")
        public CompletionStage<String> stage() {
            return started();
        }

        @GET
        @Path("stream")
        @Produces(MediaType.SERVER_SENT_EVENTS)
        @RateLimited("one")
        public Multi<String> stream() {
            return Multi.createFrom()
                    .item("first")
                    .onCompletion()
                    .switchTo(Multi.createFrom().completionStage(started()));
        }

        @GET
        @Path("routed/plain")
        public Uni<String> routed() {
            return Uni.createFrom().completionStage(started());
        }

        @GET
        @Path("routed/dear")
        @RateLimited(value = "routed", cost = 3)
        public void dear() {}

        @GET
        @Path("mixed")
        @RateLimited("mixed")
        public void mixed() {}

        @GET
        @Path("nested")
        @RateLimited("one")
        public String nested() {
            try {
                never();
            } catch (RateLimitExceededException refused) {
                return started().join();
            }
            return "not refused";
        }

        @GET
        @Path("never")
        @RateLimited("never")
        public void never() {}

        @GET
        @Path("quick")
        @RateLimited("one")
        public void quick() {}
    }

    @ApplicationScoped
    @RateLimited("bean")
    public static class Bean {
        String plain() {
            return started().join();
        }

        Uni<String> uni() {
            return Uni.createFrom().completionStage(started());
        }

        Multi<String> multi() {
            return Multi.createFrom().completionStage(started());
        }

        CompletionStage<String> stage() {
            return started();
        }

        Uni<String> throwsAtOnce() {
            throw new IllegalStateException();
        }
    }

    @Inject
    Bean bean;

    @Inject
    RateLimiter limiter;

    @Inject
    TestRateLimits limits;

    static CompletableFuture<String> started() {
        CompletableFuture<String> result = gate.copy();
        STARTED.incrementAndGet();
        return result;
    }

    @BeforeEach
    void reset() {
        limits.resetAll();
        STARTED.set(0);
        gate = new CompletableFuture<>();
    }

    @AfterEach
    void letGo() {
        gate.complete("done");
    }

    private long slots(String policy) {
        List<PlanUsage.OfLimit> all =
                limiter.policy(policy).address("127.0.0.1").peekAllAndAwait().limits();
        return all.get(all.size() - 1).used();
    }

    private static Socket running(String path) throws IOException {
        Socket socket = Apps.send("GET /" + path + " HTTP/1.1");
        await().until(() -> STARTED.get() == 1);
        return socket;
    }

    @ParameterizedTest
    @CsvSource({"blocking, one", "nested, one", "uni, one", "stage, one", "stream, one", "routed/plain, routed"})
    void anEndpointHoldsItsSlotUntilItAnswersOrFails(String path, String policy) throws IOException {
        for (Runnable end : List.<Runnable>of(
                () -> gate.complete("done"), () -> gate.completeExceptionally(new BadRequestException()))) {
            reset();
            try (Socket connection = running(path)) {
                get("/" + path).then().statusCode(429).header("Retry-After", "1");
                limits.advance(Duration.ofMinutes(2));
                assertThat(slots(policy)).isOne();

                end.run();

                await().until(() -> slots(policy) == 0);
                assertThat(connection.isClosed()).isFalse();
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"uni, one", "stage, one", "stream, one", "routed/plain, routed"})
    void aClientThatLeavesFreesItsSlot(String path, String policy) throws IOException {
        Socket connection = running(path);
        assertThat(slots(policy)).isOne();

        connection.close();

        await().until(() -> slots(policy) == 0);
    }

    @Test
    void clientsThatLeaveCannotPileUpBlockingCalls() throws IOException {
        running("blocking").close();
        for (int i = 0; i < 20; i++) {
            Apps.send("GET /blocking HTTP/1.1").close();
        }

        await().during(Duration.ofMillis(300)).until(() -> STARTED.get() == 1 && slots("one") == 1);
        gate.complete("done");
        await().until(() -> slots("one") == 0);
    }

    @Test
    void clientsThatLeaveAtOnceLeakNoSlotAndShareNone() throws IOException {
        for (int i = 0; i < 100; i++) {
            Apps.send("GET /blocking HTTP/1.1").close();
        }

        await().during(Duration.ofMillis(300)).until(() -> STARTED.get() <= 1);
        gate.complete("done");
        await().until(() -> slots("one") == 0);
    }

    @Test
    void oneCallAfterAnotherIsNeverRefused() {
        assertThat(statuses(100, "/quick")).containsOnly(204);
    }

    @Test
    void aPathAndAnAnnotationOfOnePolicyShareTheSlot() {
        assertThat(statuses(4, "/routed/dear")).containsExactly(204, 204, 204, 429);
    }

    @Test
    void quotaFieldsDescribeEachKind() {
        Response response = get("/mixed");

        assertThat(response.header("RateLimit-Policy"))
                .isEqualTo(
                        "\"mixed\";q=10;w=3600, \"mixed/2\";q=50;w=86400, \"mixed/3\";q=2;qu=\"concurrent-requests\"");
        assertThat(response.header("RateLimit"))
                .matches("\"mixed\";r=9;t=360, \"mixed/2\";r=49;t=\\d+, \"mixed/3\";r=1");
        assertThat(response.header("X-RateLimit-Remaining")).isEqualTo("9");
    }

    private Uni<String> call(String kind) {
        return switch (kind) {
            case "plain" -> Uni.createFrom().item(bean::plain).runSubscriptionOn(task -> new Thread(task).start());
            case "uni" -> bean.uni();
            case "multi" -> bean.multi().collect().last();
            default -> Uni.createFrom().completionStage(bean::stage);
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "uni", "multi", "stage"})
    void aBeanHoldsItsSlotUntilItsResultCompletesOrFails(String kind) {
        for (Runnable end : List.<Runnable>of(
                () -> gate.complete("done"), () -> gate.completeExceptionally(new IllegalStateException()))) {
            reset();
            CompletableFuture<String> first = call(kind).subscribeAsCompletionStage();
            await().until(() -> STARTED.get() == 1);
            assertThatThrownBy(() -> call(kind).await().indefinitely()).isInstanceOf(RateLimitExceededException.class);

            end.run();

            await().until(first::isDone);
            assertThat(slots("bean")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"uni", "multi", "stage"})
    void aTimeoutOfTheCallerFreesABeansSlot(String kind) {
        assertThatThrownBy(() -> call(kind)
                        .ifNoItem()
                        .after(Duration.ofMillis(50))
                        .fail()
                        .await()
                        .indefinitely())
                .isInstanceOf(io.smallrye.mutiny.TimeoutException.class);

        await().until(() -> STARTED.get() == 1 && slots("bean") == 0);
    }

    @Test
    void aResultThatIsNeverSubscribedToOrThrownHoldsNothing() {
        assertThat(bean.uni()).isNotNull();
        assertThatThrownBy(() -> bean.throwsAtOnce().await().indefinitely()).isInstanceOf(IllegalStateException.class);

        assertThat(slots("bean")).isZero();
    }

    @Test
    void codeHoldsItsSlotUntilThePermitIsClosedOnce() {
        RateLimiter.Call call = limiter.policy("bean");
        Permit first = call.acquireAndAwait();
        first.settle(0);
        assertThatThrownBy(call::acquireAndAwait).isInstanceOf(RateLimitExceededException.class);
        first.close();

        try (Permit second = call.acquire().await().indefinitely()) {
            first.close();
            assertThat(second.waited()).isZero();
            assertThat(slots("bean")).isOne();
        }
        assertThat(slots("bean")).isZero();
    }
}
