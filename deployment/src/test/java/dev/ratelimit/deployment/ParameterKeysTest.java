package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import jakarta.inject.Inject;
import jakarta.ws.rs.CookieParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys from a query, a cookie and a path, on Quarkus REST. */
class ParameterKeysTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .by-query.per-key=1/h
            .by-query.key=query:k
            .routed.per-key=1/h
            .routed.key=query:k
            .routed.paths=/keys/routed
            .by-cookie.per-key=1/h
            .by-cookie.key=cookie:k
            .by-path.per-key=1/h
            .by-path.key=path:k
            .everywhere.paths=/keys/inner/*
            .everywhere.per-key=99/h
            .strict.per-key=9/h
            .strict.key=query:a"b
            .strict.on-missing-key=reject
            .strict-path.per-key=9/h
            .strict-path.key=cookie:session
            .strict-path.paths=/keys/none
            .strict-path.on-missing-key=reject
            """);

    @Path("/keys")
    public static class Resource {
        @Inject
        RateLimiter limiter;

        @GET
        @Path("inner/{k}")
        public String inner(@PathParam("k") String key) {
            limiter.policy("by-path").acquireAndAwait();
            return key;
        }

        @GET
        @Path("whole-cookie")
        @RateLimited("by-cookie")
        public String wholeCookie(@CookieParam("k") jakarta.ws.rs.core.Cookie cookie) {
            return cookie.getValue();
        }

        @GET
        @Path("query")
        @RateLimited("by-query")
        public String query(@QueryParam("k") String key) {
            return String.valueOf(key);
        }

        @GET
        @Path("routed")
        public String routed(@QueryParam("k") String key) {
            return String.valueOf(key);
        }

        @GET
        @Path("cookie")
        @RateLimited("by-cookie")
        public String cookie(@CookieParam("k") String key) {
            return String.valueOf(key);
        }

        @GET
        @Path("text/{k}")
        @RateLimited("by-path")
        public String text(@PathParam("k") String key) {
            return key;
        }

        @GET
        @Path("number/{k}")
        @RateLimited("by-path")
        public String number(@PathParam("k") long key) {
            return String.valueOf(key);
        }

        @GET
        @Path("strict")
        @RateLimited("strict")
        public String strict() {
            return "ran";
        }
    }

    @Inject
    TestRateLimits limits;

    private static Response call(String path, String cookies) {
        RequestSpecification request = given().urlEncodingEnabled(false);
        Stream.of(cookies.split("&", -1))
                .filter(line -> !line.isEmpty())
                .forEach(line -> request.header("Cookie", line));
        return request.get("/keys/" + path);
    }

    /** The method answers with the value that it saw. A plain request with that value must then find the bucket empty. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "query?k=a&k=b | '' | query?k=%s",
                "query?K=a&k=b | '' | query?k=%s",
                "query?%6b=%61 | '' | query?k=%s",
                "routed?K=a&k=b | '' | routed?k=%s",
                "routed?k=%61&k=b | '' | routed?k=%s",
                "cookie | k=a; k=b | cookie",
                "cookie | k=a&k=b | cookie",
                "cookie | k=\"a\" | cookie",
                "cookie | K=a; k=b | cookie",
                "text/%61 | '' | text/%s",
                "number/007 | '' | number/%s",
                "number/+7 | '' | text/%s",
                "inner/a | '' | text/%s",
                "whole-cookie | k=a | cookie"
            })
    void theKeyIsTheValueThatTheMethodSees(String path, String cookies, String plain) {
        limits.resetAll();
        String seen = call(path, cookies).then().statusCode(200).extract().asString();

        call(plain.formatted(seen), "k=" + seen).then().statusCode(429);
        call(plain.formatted("12"), "k=12").then().statusCode(200);
    }

    @Test
    void aMissingValueIsTheAddressOrA400ThatNamesIt() {
        limits.resetAll();
        assertThat(Stream.of("query", "query?k=").map(path -> call(path, "").statusCode()))
                .containsExactly(200, 429);

        assertThat(call("strict", "")
                        .then()
                        .statusCode(400)
                        .extract()
                        .jsonPath()
                        .getString("detail"))
                .contains("query:a\"b");
        assertThat(call("none", "").then().statusCode(400).extract().jsonPath().getString("detail"))
                .contains("cookie:session");
        call("strict?a%22b=1", "").then().statusCode(200);
    }
}
