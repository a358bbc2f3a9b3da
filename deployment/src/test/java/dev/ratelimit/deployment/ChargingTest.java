package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.InvalidCallException;
import dev.ratelimit.Permit;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.mutiny.Uni;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.OPTIONS;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A request pays what it should: for nested endpoints, failed validation, default costs, preflights and locators. */
class ChargingTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .all.per-key=2/h
            .failures.per-key=2/h
            .failures.count=failures
            .by-path.paths=/nested/by-path
            .by-path.per-key=2/h
            .other.per-key=100/h
            .never.per-key=blocked
            .llm.per-key=2000/h
            .small.per-key=1000/m
            .cors.per-key=4/h
            .shops.per-key=1/h
            .shops.key=path:shop
            .code.per-key=1000/s
            """, "quarkus-hibernate-validator");

    @Path("/inner")
    public static class Inner {
        @Inject
        RateLimiter limiter;

        @GET
        @Path("all")
        @RateLimited("all")
        public void all() {
            limiter.currentPermit().settle(0);
        }

        @GET
        @Path("failures")
        @RateLimited("failures")
        public Response failures() {
            return Response.status(401).build();
        }

        @GET
        @Path("other")
        @RateLimited(value = "other", costFrom = "cost")
        public void other(@QueryParam("cost") int cost) {
            if (cost > 1) {
                throw new IllegalStateException();
            }
        }

        @GET
        @Path("never")
        @RateLimited("never")
        public void never() {}
    }

    @Path("/nested")
    public static class Outer {
        @Inject
        Inner inner;

        private void call(String what) {
            try {
                switch (what) {
                    case "same" -> inner.all();
                    case "succeeds" -> inner.other(1);
                    case "throws" -> inner.other(2);
                    case "invalid" -> inner.other(0);
                    default -> inner.never();
                }
            } catch (IllegalStateException | InvalidCallException | RateLimitExceededException expected) {
                // The request goes on.
            }
        }

        @GET
        @Path("all")
        @RateLimited("all")
        public void all(@QueryParam("inner") String what) {
            call(what);
        }

        @GET
        @Path("failures")
        @RateLimited("failures")
        public void failures(@QueryParam("inner") String what, @QueryParam("status") int status) {
            call(what);
            throw new WebApplicationException(status);
        }

        @GET
        @Path("by-path")
        public void byPath(@QueryParam("inner") String what) {
            call(what);
        }

        @GET
        @Path("delegating")
        public Response delegating() {
            return inner.failures();
        }
    }

    public static class Prompt {
        @QueryParam("tokens")
        Integer tokens;

        @QueryParam("text")
        @NotNull
        String text;
    }

    @Path("/llm")
    public static class Llm {
        @GET
        @RateLimited(value = "llm", costFrom = "prompt.tokens")
        public void plain(@BeanParam @Valid Prompt prompt) {
            if (prompt.text.equals("fail")) {
                throw new WebApplicationException(400);
            }
        }

        @GET
        @Path("uni")
        @RateLimited(value = "llm", costFrom = "prompt.tokens")
        public Uni<Void> uni(@BeanParam @Valid Prompt prompt) {
            return Uni.createFrom().voidItem();
        }

        @GET
        @Path("default")
        @RateLimited(value = "small", costFrom = "tokens", defaultCost = 4096)
        public void withDefault(@QueryParam("tokens") Integer tokens) {}

        @Path("part")
        public Part part() {
            return new Part();
        }
    }

    /** No bean, so it has no interceptor. */
    public static class Part {
        @GET
        @RateLimited(value = "llm", costFrom = "tokens")
        public void fails(@QueryParam("tokens") int tokens) {
            throw new WebApplicationException(400);
        }
    }

    @ApplicationScoped
    public static class Model {
        @RateLimited(value = "llm", keyFrom = "user", costFrom = "tokens")
        void ask(String user, int tokens, @NotNull String text) {}
    }

    @Path("/cors")
    @RateLimited("cors")
    public static class Cors {
        @GET
        public void get() {}

        @OPTIONS
        public void preflight() {}
    }

    @Path("/shops")
    public static class Shops {
        @Path("{shop}")
        public Shop shop(@PathParam("shop") long shop) {
            return new Shop();
        }

        @Path("mall")
        public Mall mall() {
            return new Mall();
        }
    }

    public static class Mall {
        @Path("{shop}")
        public Shop shop(@PathParam("shop") UUID shop) {
            return new Shop();
        }
    }

    public static class Shop {
        @GET
        @RateLimited("shops")
        public void show() {}
    }

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @Inject
    RateLimitAdmin admin;

    @Inject
    Model model;

    @BeforeEach
    void reset() {
        limits.resetAll();
    }

    private long used(String policy) {
        return limiter.policy(policy).address("127.0.0.1").peekAndAwait().used();
    }

    @ParameterizedTest
    @ValueSource(strings = {"same", "succeeds", "throws", "invalid", "refused"})
    void anEndpointThatAnotherCallsSettlesNothingOfTheRequest(String inner) {
        assertThat(statuses(4, "/nested/all?inner=" + inner)).containsExactly(204, 204, 429, 429);
        assertThat(statuses(4, "/nested/by-path?inner=" + inner)).containsExactly(204, 204, 429, 429);
        assertThat(statuses(4, "/nested/failures?status=404&inner=" + inner)).containsOnly(404);
        assertThat(statuses(4, "/nested/failures?status=401&inner=" + inner)).containsExactly(401, 401, 429, 429);
    }

    @Test
    void aLoginThatAnotherEndpointDelegatesToIsJudgedByTheRequestsStatus() {
        assertThat(statuses(3, "/nested/delegating")).containsExactly(401, 401, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/llm", "/llm/uni"})
    void aRequestThatFailsValidationPaysOneTokenOfItsEstimate(String path) {
        assertThat(statuses(3, path + "?tokens=600")).containsOnly(400);
        assertThat(used("llm")).isBetween(1L, 3L);
        assertThat(statuses(2, path + "?tokens=1500&text=a")).containsExactly(204, 429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/llm?text=fail&", "/llm/part?"})
    void aMethodThatRanAndFailedKeepsItsEstimate(String path) {
        assertThat(statuses(2, path + "tokens=1500")).containsExactly(400, 429);
    }

    @Test
    void aBeansCallThatFailsValidationPaysOneTokenToo() {
        assertThatThrownBy(() -> model.ask("ann", 1500, null)).hasMessageContaining("text");
        model.ask("ann", 1500, "a");
        assertThatThrownBy(() -> model.ask("ann", 1500, "a")).isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void aDefaultCostBeyondTheBucketCostsTheWholeBurstAndAGivenOneIsRefused() {
        given().get("/llm/default?tokens=4096").then().statusCode(429);
        assertThat(given().get("/llm/default").then().statusCode(204).extract().header("RateLimit"))
                .contains("r=0");
        assertThat(given().get("/llm/default").then().statusCode(429).extract().header("Retry-After"))
                .isNotNull();
    }

    @Test
    void aPreflightIsFreeUnlessItHasCredentials() {
        Map<String, String> preflight = Map.of("Origin", "http://site.test", "Access-Control-Request-Method", "GET");
        for (int i = 0; i < 4; i++) {
            given().headers(preflight).options("/cors").then().statusCode(204);
            given().get("/cors").then().statusCode(204);
        }
        given().headers(preflight).options("/cors").then().statusCode(204);
        given().headers(preflight)
                .header("Authorization", "Bearer a")
                .options("/cors")
                .then()
                .statusCode(429);
        given().headers(preflight)
                .cookie("session", "a")
                .options("/cors")
                .then()
                .statusCode(429);
        given().options("/cors").then().statusCode(429);
    }

    @Test
    void aPathKeyIsTheValueThatALocatorGot() throws IOException {
        String id = "0a1b2c3d-0000-0000-0000-00000000000f";
        List<Integer> statuses = new ArrayList<>();
        for (String shop : List.of("7", "07", "+7", "8", "mall/" + id, "mall/" + id.toUpperCase(Locale.ROOT))) {
            statuses.add(Apps.status(Apps.send("GET /shops/" + shop + " HTTP/1.1")));
        }
        assertThat(statuses).containsExactly(204, 429, 429, 204, 204, 429);
    }

    @Test
    void anOperatorsSlotsHoldOnlyCodeThatClosesItsPermits() {
        RateLimiter.Call call = limiter.policy("code").key("ann");
        admin.change("code", Map.of("per-key", "1000/s, 3 concurrent"), null);
        List<Permit> neverClosed =
                Stream.generate(call::acquireAndAwait).limit(10).toList();

        neverClosed.get(0).close();
        List<Permit> held =
                new ArrayList<>(Stream.generate(call::acquireAndAwait).limit(3).toList());
        assertThatThrownBy(call::acquireAndAwait).isInstanceOf(RateLimitExceededException.class);

        assertThat(held).hasSize(3);

        // Some code closes its permits, and other code drops them.
        held.clear();
        await().ignoreException(RateLimitExceededException.class).until(() -> {
            System.gc();
            return Stream.generate(call::acquireAndAwait).limit(10).toList().size() == 10;
        });
    }

    @Test
    void anOperatorsMistakeIsAPublicException() {
        assertThatThrownBy(() -> admin.change("code", Map.of("per-key", "lots"), null))
                .isInstanceOfSatisfying(
                        RateLimitAdminException.class,
                        e -> assertThat(e.field()).contains("per-key"));
    }
}
