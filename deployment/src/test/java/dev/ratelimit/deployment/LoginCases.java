package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logins under a root path, which must hold whether authentication is eager or lazy. */
public abstract class LoginCases {

    private static final String CUSTOMIZER_HOOK = "Quarkus hook, the REST handler chain customizer list: ";

    static QuarkusUnitTest app(boolean proactive) {
        return Apps.withLogins("""
                .basic.paths=/basic, /users/*/secret
                .basic.methods=GET, OPTIONS
                .basic.per-key=3/m
                .form.paths=/j_security_check
                .form.per-key=3/m
                .form.count=failures
                .guesses.paths=guess/*
                .guesses.per-key=5/15m
                .guesses.key=basic-user, ip
                .guesses.normalize-key=true
                .guesses.count=failures
                .both.paths=/both
                .both.per-key=4/h
                .tight.per-key=1/h
                .members.paths=/members
                .members.key=user
                .members.per-key=1/h
                .staff.global=1/h
                .watched.per-key=100/h
                .watched.mode=shadow
                .watched-path.paths=/watched/*
                .watched-path.key=user
                .watched-path.per-key=100/h
                .watched-path.mode=shadow
                .ops.paths=/q/*
                .anywhere.paths=/q/*, /open, /throws
                .anywhere.per-key=2/h
                .anywhere.count=failures
                .ops.per-key=1/h
                quarkus.http.root-path=/app
                quarkus.http.auth.basic=true
                quarkus.http.auth.form.enabled=true
                quarkus.http.auth.session.encryption-key=0123456789abcdef0123456789abcdef
                quarkus.http.cors.enabled=true
                quarkus.http.cors.origins=http://site.test
                quarkus.http.auth.proactive=""" + proactive, "quarkus-smallrye-health");
    }

    static final AtomicInteger PARAMETERS_READ = new AtomicInteger();

    public record Parameter(String text) {
        public Parameter {
            PARAMETERS_READ.incrementAndGet();
        }
    }

    @Path("/")
    public static class Resource {
        @GET
        @Path("basic")
        @RolesAllowed("user")
        public void basic() {}

        @GET
        @Path("users/{id}/secret")
        @RolesAllowed("user")
        public void secret() {}

        @GET
        @Path("guess")
        @RolesAllowed("user")
        public void guess() {}

        @GET
        @Path("members")
        @RolesAllowed("user")
        public void members() {}

        @GET
        @Path("both")
        @RateLimited(value = "both", costFrom = "cost")
        @RateLimited("tight")
        public void both(@QueryParam("cost") int cost) {}

        @GET
        @Path("open")
        @RateLimited("tight")
        public void open() {}

        @GET
        @Path("watched/public")
        @RateLimited("watched")
        public void watchedPublic() {}

        @GET
        @Path("unwatched")
        public void unwatched() {}

        @GET
        @Path("watched/private")
        @RolesAllowed("user")
        @RateLimited("watched")
        public void watchedPrivate() {}

        @GET
        @Path("throws")
        public void throwsUp() {
            throw new jakarta.ws.rs.BadRequestException();
        }

        @GET
        @Path("staff")
        @RolesAllowed("boss")
        @RateLimited("staff")
        public void staff() {}

        @GET
        @Path("staff/search")
        @RolesAllowed("boss")
        @RateLimited("staff")
        public void search(@QueryParam("for") Parameter parameter) {}
    }

    public static class Mappers {
        @ServerExceptionMapper
        public jakarta.ws.rs.core.Response refused(RateLimitExceededException refused) {
            return jakarta.ws.rs.core.Response.status(429)
                    .entity("mine: " + refused.refusal().policy())
                    .build();
        }
    }

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @BeforeEach
    void reset() {
        limits.resetAll();
        Logins.CHECKS.set(0);
    }

    private static RequestSpecification as(String user, String password) {
        return given().redirects().follow(false).auth().preemptive().basic(user, password);
    }

    private static int formLogin(String path, String password) {
        return given().redirects()
                .follow(false)
                .formParams("j_username", "ann", "j_password", password)
                .post(path)
                .statusCode();
    }

    private long used(String policy) {
        return limiter.policy(policy).address("127.0.0.1").peekAndAwait().used();
    }

    @Test
    void onlyThreeOfTenWrongPasswordsAreChecked() {
        assertThat(statuses(10, i -> as("ann", "wrong"), "/basic"))
                .filteredOn(status -> status == 429)
                .hasSize(7);
        assertThat(Logins.CHECKS).hasValue(3);
    }

    @Test
    void aFailedFormLoginCountsOnAnyPathThatEndsLikeOne() {
        assertThat(IntStream.range(0, 5).map(i -> formLogin("/j_security_check", "right")))
                .containsOnly(302);
        await().until(() -> used("form") == 0);
        // Lazy authentication checks a password on another path only if that path is protected.
        boolean lazy = !org.eclipse.microprofile.config.ConfigProvider.getConfig()
                .getValue("quarkus.http.auth.proactive", Boolean.class);
        Logins.CHECKS.set(0);
        assertThat(IntStream.range(0, 10)
                        .map(i -> formLogin(
                                (lazy && i < 3 ? "" : i % 2 == 0 ? "/x" + i : "/q/health") + "/j_security_check",
                                "wrong")))
                .containsExactly(302, 302, 302, 429, 429, 429, 429, 429, 429, 429);
        assertThat(Logins.CHECKS).hasValue(3);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GET /app//basic",
                "GET //app/basic",
                "GET /app/x/../basic",
                "GET /app/./basic",
                "GET /app/%62asic",
                "GET /app/basic;a=b",
                "GET /app/basic/",
                "GET /app/basic/;a",
                "GET /app/x/%2e%2e/basic",
                "GET /app/q/health/../../basic",
                "GET /app/basic?a=b",
                "GET http://localhost/app/basic",
                "HEAD /app/basic",
                "GET /app/users/a%2Fb/secret",
                "GET /app/users;a/7/secret;b"
            })
    void noSpellingEscapesTheRule(String request) throws IOException {
        statuses(3, i -> as("ann", "right"), "/basic");
        assertThat(Apps.status(Apps.send(request + " HTTP/1.1"))).isEqualTo(429);
    }

    @Test
    void parallelGuessesAreCheckedFiveTimesAndAGoodLoginClearsNothing() {
        assertThat(statuses(2, i -> as("ann", "wrong"), "/guess")).doesNotContain(429);
        assertThat(as("ann", "right").get("/guess").statusCode()).isEqualTo(204);
        await().until(() ->
                limiter.policy("guesses").key("ann", "127.0.0.1").peekAndAwait().used() == 2);

        ExecutorService clients = Executors.newFixedThreadPool(50);
        IntStream.range(0, 50)
                .mapToObj(i -> CompletableFuture.runAsync(
                        () -> as(i % 2 == 0 ? "ANN " : "ann", "wrong" + i).get("/guess"), clients))
                .toList()
                .forEach(CompletableFuture::join);
        clients.shutdown();
        assertThat(Logins.CHECKS).hasValue(5 + 1);
        assertThat(as("bob", "right").get("/guess").statusCode()).isEqualTo(204);
    }

    @Test
    void preflightsAreFreeAndARefusalHasCorsHeadersAndTheApplicationsBody() {
        for (int i = 0; i < 5; i++) {
            given().header("Origin", "http://site.test")
                    .header("Access-Control-Request-Method", "GET")
                    .options("/basic")
                    .then()
                    .statusCode(200);
        }
        assertThat(statuses(3, i -> as("ann", "right"), "/basic")).containsOnly(204);
        Response refused =
                as("ann", "right").header("Origin", "http://site.test").get("/basic");
        assertThat(refused.asString()).isEqualTo("mine: basic");
        assertThat(refused.headers().getValues("Retry-After")).hasSize(1);
        assertThat(refused.header("Access-Control-Allow-Origin")).isEqualTo("http://site.test");
        assertThat(refused.header("Access-Control-Expose-Headers")).contains("Retry-After");
    }

    @Test
    void aPathAndAnAnnotationChargeOnceAndAllOrNothing() {
        assertThat(statuses(3, "/both?cost=1")).containsExactly(204, 429, 429);
        assertThat(used("both")).isEqualTo(1);
        assertThat(as("ann", "right").get("/both?cost=3").statusCode()).isEqualTo(204);
        assertThat(used("both")).isEqualTo(4);
    }

    @Test
    void aPathPolicyByUserComesAfterAuthentication() {
        List<String> users = List.of("ann", "bob", "ann");
        assertThat(statuses(3, i -> as(users.get(i), "right"), "/members")).containsExactly(204, 204, 429);
    }

    @Test
    void thoseWhoMayNotCallAnEndpointCannotDrainIt() {
        assertThat(statuses(3, i -> as("ann", "right"), "/staff"))
                .as(CUSTOMIZER_HOOK + "our check must run after security's")
                .containsOnly(403);
        assertThat(statuses(2, i -> as("boss", "right"), "/staff"))
                .as(CUSTOMIZER_HOOK + "a call that security refuses must not be charged")
                .containsExactly(204, 429);
    }

    /** If Quarkus left our check out of the chain, the interceptor would give the same statuses, only later. */
    @Test
    void aRefusalComesBeforeTheParametersAreRead() {
        PARAMETERS_READ.set(0);
        assertThat(statuses(3, i -> as("boss", "right"), "/staff/search?for=x")).containsExactly(204, 429, 429);
        assertThat(PARAMETERS_READ)
                .as(CUSTOMIZER_HOOK + "Quarkus must read the customizer that we append while it reads the list")
                .hasValue(1);
    }

    @Test
    void aGuessStaysChargedWhenAnotherPolicyRefusesIt() {
        assertThat(statuses(1, "/open")).containsExactly(204);
        await().until(() -> used("anywhere") == 0);
        statuses(6, i -> as("ann", "wrong"), "/open");
        assertThat(Logins.CHECKS).hasValue(2);
    }

    @Test
    void aShadowPolicyChecksNoPasswordThatNobodyElseAsksFor() {
        int status = as("ann", "wrong").get("/unwatched").statusCode();
        int checks = Logins.CHECKS.getAndSet(0);
        assertThat(as("ann", "wrong").get("/watched/public").statusCode()).isEqualTo(status);
        assertThat(Logins.CHECKS).hasValue(checks);
    }

    @ParameterizedTest
    @ValueSource(strings = {"watched", "watched-path"})
    void aShadowPolicyCountsByTheUserThatTheApplicationAskedFor(String policy) {
        assertThat(statuses(2, i -> as("ann", "right"), "/watched/private")).containsOnly(204);
        assertThat(statuses(1, "/watched/public")).containsOnly(204);
        await().until(() -> limiter.policy(policy).key("ann").peekAndAwait().used() == 2 && used(policy) == 1);
    }

    @Test
    void healthIsNoWayToGuess() {
        statuses(6, i -> as("ann", "wrong"), "/q/health/live");
        assertThat(Logins.CHECKS.get()).isLessThanOrEqualTo(2);
    }

    @Test
    void anExceptionCountsByTheStatusThatItIsMappedTo() {
        assertThat(statuses(4, "/throws")).containsOnly(400);
    }

    @Test
    void aCostThatCanNeverFitIsNotHiddenByWhatThePathPaid() {
        assertThat(given().get("/both?cost=5").then().statusCode(429).extract().header("Retry-After"))
                .isNull();
    }

    @Test
    void healthIsNeverLimited() {
        assertThat(statuses(3, "/q/health/live")).containsOnly(200);
        assertThat(statuses(2, "/q/other")).endsWith(429);
    }
}
