package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.given;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.NotRateLimited;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.response.Response;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .default.per-key=2/h
            .one.per-key=1/10s
            .api.per-key=10/m burst 50
            .api.global=1000/h
            .everyone.global=1/h
            .everyone.per-key=5/h
            .two-limits.per-key=1/m, 100/d
            .two-limits.headers=draft-10, x-ratelimit
            .quiet.per-key=1/h
            .quiet.headers=none
            .quiet.status=503
            .requests.per-key=3/h
            .instances.per-key=10/h
            .closed.per-key=blocked
            .quick.per-key=2/s burst 1
            quarkus.http.cors.enabled=true
            quarkus.http.cors.origins=http://site.test
            quarkus.http.cors.exposed-headers=X-Mine
            """)
            .setLogRecordPredicate(
                    log -> log.getLevel().intValue() >= Level.WARNING.intValue() && log.getThrown() != null)
            .assertLogRecords(logs -> assertThat(logs).isEmpty());

    @Path("/")
    public static class Resource {
        @GET
        @Path("worker")
        @RateLimited
        public String worker() {
            return Thread.currentThread().getName();
        }

        @GET
        @Path("loop")
        @RateLimited
        @NonBlocking
        public String loop() {
            return Thread.currentThread().getName();
        }

        @GET
        @Path("uni")
        @RateLimited
        public Uni<String> uni() {
            return Uni.createFrom().item("ok");
        }

        @GET
        @Path("stage")
        @RateLimited
        public CompletionStage<String> stage() {
            return completedFuture("ok");
        }

        @GET
        @Path("events")
        @RateLimited
        @Produces("text/event-stream")
        public Multi<String> events() {
            return Multi.createFrom().items("a", "b");
        }

        @GET
        @Path("calls-another")
        @RateLimited
        public String callsAnother() {
            return worker() + worker();
        }

        @POST
        @Path("upload")
        @RateLimited("one")
        public int upload(byte[] body) {
            return body.length;
        }

        @GET
        @Path("one")
        @RateLimited("one")
        public void one() {}

        @GET
        @Path("api")
        @RateLimited("api")
        public void api() {}

        @GET
        @Path("everyone")
        @RateLimited("everyone")
        public void everyone() {}

        @GET
        @Path("two-limits")
        @RateLimited("two-limits")
        public void twoLimits() {}

        @GET
        @Path("quiet")
        @RateLimited("quiet")
        public void quiet() {}

        @GET
        @Path("closed")
        @RateLimited("closed")
        public void closed() {}

        @GET
        @Path("run")
        @RateLimited("requests")
        @RateLimited(value = "instances", costFrom = "count")
        public void run(@QueryParam("count") Integer count) {}

        @GET
        @Path("heavy")
        @RateLimited(value = "instances", cost = 4)
        public void heavy() {}

        @GET
        @Path("quick")
        @RateLimited("quick")
        public void quick() {}

        @Path("sub")
        public Sub sub() {
            return new Sub();
        }
    }

    public static class Sub {
        @GET
        @RateLimited
        public String get() {
            return "sub";
        }
    }

    @Path("class")
    @RateLimited
    public static class Whole {
        @GET
        public String inherits() {
            return helper();
        }

        @GET
        @Path("free")
        @NotRateLimited
        public String free() {
            return helper();
        }

        @GET
        @Path("own")
        @RateLimited("one")
        public String own() {
            return helper();
        }

        String helper() {
            return "ok";
        }
    }

    @Path("interface")
    public interface Api {
        @GET
        @RateLimited
        String get();
    }

    public static class Implementation implements Api {
        @Override
        public String get() {
            return "ok";
        }
    }

    @RateLimited
    public abstract static class Base {
        @GET
        public String get() {
            return "ok";
        }
    }

    @Path("subclass")
    public static class Derived extends Base {}

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @BeforeEach
    void reset() {
        limits.resetAll();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "worker",
                "loop",
                "uni",
                "stage",
                "events",
                "calls-another",
                "sub",
                "class",
                "interface",
                "subclass"
            })
    void everyKindOfEndpointIsChargedOncePerRequest(String path) {
        assertThat(statuses(3, "/" + path)).containsExactly(200, 200, 429);
    }

    @Test
    void methodsRunOnTheThreadKindTheyAskFor() {
        assertThat(given().get("/worker").asString()).startsWith("executor-thread");
        assertThat(given().get("/loop").asString()).startsWith("vert.x-eventloop");
    }

    @Test
    void aMethodReplacesOrLeavesItsClassesPolicy() {
        assertThat(statuses(4, "/class/free")).containsOnly(200);
        assertThat(statuses(2, "/class/own")).containsExactly(200, 429);
        assertThat(statuses(3, "/class")).containsExactly(200, 200, 429);
    }

    @Test
    void aRefusalIsAProblemWithRetryAfter() {
        given().get("/one");
        Response refused = given().get("/one");
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.headers().getValues("Retry-After")).singleElement().isIn("10", "9");
        assertThat(refused.header("RateLimit")).isIn("\"one\";r=0;t=10", "\"one\";r=0;t=9");
        assertThat(refused.contentType()).startsWith("application/problem+json");
        assertThat(refused.jsonPath().getMap(""))
                .containsEntry("policy", "one")
                .containsEntry("status", 429)
                .containsEntry("title", "Too Many Requests");

        limits.advance(Duration.ofSeconds(Long.parseLong(refused.header("Retry-After"))));
        assertThat(statuses(1, "/one")).containsExactly(204);
    }

    @Test
    void retryAfterIsNeverZero() {
        Response refused = Stream.generate(() -> given().get("/quick"))
                .limit(50)
                .filter(response -> response.statusCode() == 429)
                .findFirst()
                .orElseThrow();
        assertThat(refused.header("Retry-After")).isEqualTo("1");
    }

    @Test
    void aRefusalComesBeforeTheBody() throws IOException {
        given().get("/one");
        assertThat(Apps.status(Apps.send("POST /upload HTTP/1.1\r\nContent-Length: 100000")))
                .isEqualTo(429);
    }

    @Test
    void admittedResponsesDescribeTheCallersOwnBucket() {
        Response response = given().get("/api");
        assertThat(response.header("RateLimit-Policy")).isEqualTo("\"api\";q=50;w=300");
        assertThat(response.header("RateLimit")).isEqualTo("\"api\";r=49;t=6");
        assertThat(response.header("Retry-After")).isNull();
    }

    @Test
    void aGlobalRefusalCostsNothingAndShowsNothingOfTheGlobalBucket() {
        given().get("/everyone");
        Response refused = given().get("/everyone");
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.header("RateLimit-Policy")).isEqualTo("\"everyone\";q=5;w=3600");
        assertThat(limiter.policy("everyone")
                        .address("127.0.0.1")
                        .peekAndAwait()
                        .available())
                .isEqualTo(4);
    }

    @Test
    void severalLimitsEachHaveAnItem() {
        Response response = given().get("/two-limits");
        assertThat(response.header("RateLimit-Policy"))
                .isEqualTo("\"two-limits\";q=1;w=60, \"two-limits/2\";q=100;w=86400");
        assertThat(response.header("X-RateLimit-Limit")).isEqualTo("1");
        assertThat(response.header("X-RateLimit-Remaining")).isEqualTo("0");
        assertThat(response.header("X-RateLimit-Reset")).isEqualTo("60");
    }

    @Test
    void statusAndHeadersFollowThePolicy() {
        assertThat(given().get("/quiet").header("RateLimit")).isNull();
        Response refused = given().get("/quiet");
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.header("RateLimit-Policy")).isNull();
        assertThat(refused.header("Retry-After")).isNotNull();
    }

    @Test
    void scriptsOfAnotherOriginCanReadTheFields() {
        given().get("/one");
        Response refused = given().header("Origin", "http://site.test").get("/one");
        assertThat(refused.header("Access-Control-Allow-Origin")).isEqualTo("http://site.test");
        assertThat(refused.header("Access-Control-Expose-Headers").split(","))
                .containsExactly("X-Mine", "Retry-After", "RateLimit-Policy", "RateLimit");
    }

    @Test
    void eitherOfTwoPoliciesCanRefuseAndThenNeitherIsCharged() {
        assertThat(statuses(3, "/run?count=8")).containsExactly(204, 429, 429);
        assertThat(statuses(3, "/run?count=1")).containsExactly(204, 204, 429);
        limits.resetAll();
        assertThat(statuses(4, "/run?count=1")).containsExactly(204, 204, 204, 429);
        assertThat(limiter.policy("instances")
                        .address("127.0.0.1")
                        .peekAndAwait()
                        .available())
                .isEqualTo(7);
    }

    @Test
    void aFixedCostTakesThatManyTokens() {
        assertThat(statuses(3, "/heavy")).containsExactly(204, 204, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/run", "/run?count=0", "/run?count=-5"})
    void aBadCostIsTheClientsError(String path) {
        Response response = given().get(path);
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.jsonPath().getString("detail")).contains("'count'");
        assertThat(limiter.policy("requests")
                        .address("127.0.0.1")
                        .peekAndAwait()
                        .used())
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({"/run?count=11,can ever admit", "/closed,blocked"})
    void whatWaitingCannotCureHasNoRetryAfter(String path, String detail) {
        Response response = given().get(path);
        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(response.header("Retry-After")).isNull();
        assertThat(response.jsonPath().getString("detail")).contains(detail);
    }
}
