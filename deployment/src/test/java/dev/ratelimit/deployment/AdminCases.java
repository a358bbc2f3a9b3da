package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets in to administration, which must hold wherever its routes are. */
public abstract class AdminCases {
    static QuarkusUnitTest app(String more) {
        return Apps.withLogins("""
                .api.per-key=3/h
                .api.key=header:X-API-Key
                .everything.paths=/*
                .everything.per-key=1000/h
                .guesses.paths=/*
                .guesses.key=basic-user
                .guesses.per-key=3/h
                .guesses.count=failures
                quarkus.rate-limit.admin.role=olga
                quarkus.http.auth.basic=true
                quarkus.http.auth.form.enabled=true
                quarkus.http.auth.session.encryption-key=0123456789abcdef0123456789abcdef
                """ + more);
    }

    @Path("/api")
    public static class Api {
        @GET
        @RateLimited("api")
        public void get() {}
    }

    @Inject
    TestRateLimits limits;

    /** The address of the routes, without the last slash. */
    abstract String root();

    @AfterEach
    void reset() {
        limits.resetAll();
    }

    static RequestSpecification as(String user, String password) {
        return given().auth().preemptive().basic(user, password).redirects().follow(false);
    }

    private Response tighten(RequestSpecification request) {
        return request.contentType("application/json")
                .body("{\"per-key\":\"1/h\"}")
                .patch(root() + "/policies/api");
    }

    private String perKey() {
        return as("olga", "right").get(root() + "/policies/api").path("per-key");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "/", "/page.js", "/policies", "/policies/api/top", "/nothing"})
    void everyRouteNeedsTheRole(String path) {
        given().get(root() + path).then().statusCode(401).contentType("application/problem+json");
        as("bob", "right").get(root() + path).then().statusCode(403);
        as("olga", "right").get(root() + path).then().statusCode(path.equals("/nothing") ? 404 : 200);
    }

    @Test
    void onlyTheRoleChangesAnything() {
        tighten(given()).then().statusCode(401);
        tighten(as("bob", "right")).then().statusCode(403);
        assertThat(perKey()).isEqualTo("3/h");

        tighten(as("olga", "right")).then().statusCode(200);
        assertThat(perKey()).isEqualTo("1/h");
    }

    @Test
    void noPolicyLocksTheOperatorOut() {
        as("olga", "right")
                .body("{\"per-key\":\"blocked\"}")
                .patch(root() + "/policies/everything")
                .then()
                .statusCode(200);

        assertThat(Apps.statuses(5, i -> as("olga", "right"), root() + "/policies"))
                .containsOnly(200);
    }

    @Test
    void guessesAreLimited() {
        assertThat(Apps.statuses(4, i -> as("olga", "guess" + i), root() + "/policies"))
                .containsExactly(401, 401, 401, 429);
    }

    @ParameterizedTest
    @CsvSource({"Origin, http://other.test", "Origin, null", "Origin, http://localhost:1", "Sec-Fetch-Site, same-site"})
    void aPageOfAnotherOriginChangesNothing(String header, String value) {
        tighten(as("olga", "right").header(header, value)).then().statusCode(403);

        assertThat(perKey()).isEqualTo("3/h");
    }

    @Test
    void thePageCannotBeFramedAndRunsOnlyItsOwnScripts() {
        Response page = as("olga", "right").get(root() + "/");

        assertThat(page.header("Content-Security-Policy"))
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        assertThat(page.asString()).contains("src=\"page.js\"");
        assertThat(as("olga", "right").get(root()).asString()).contains("src=\"rate-limit/page.js\"");
    }
}
