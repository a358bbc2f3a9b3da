package dev.ratelimit.operations;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.json.JsonObject;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class OpenApiTest {
    private static String document() {
        return given().accept("application/json").get("/q/openapi").asString();
    }

    private static JsonObject responses(String method, String path) {
        return new JsonObject(document())
                .getJsonObject("paths")
                .getJsonObject("/shop" + path)
                .getJsonObject(method)
                .getJsonObject("responses");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            get  | /orders     | 200[RateLimit, RateLimit-Policy] 429[RateLimit, RateLimit-Policy, Retry-After]
            get  | /inherited  | 200[RateLimit, RateLimit-Policy] 429[RateLimit, RateLimit-Policy, Retry-After]
            get  | /exports    | 200[RateLimit, RateLimit-Policy] 429[RateLimit, RateLimit-Policy, Retry-After]
            get  | /line       | 200[] 420[Retry-After] 503[]
            get  | /free       | 200[]
            get  | /admin/{id} | 200[]
            post | /admin/{id} | 200[X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset] 429[Retry-After, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset]
            """)
    void limitedOperationsListTheirRefusalAndHeaders(String method, String path, String expected) {
        JsonObject responses = responses(method, path);
        assertThat(responses.fieldNames().stream()
                        .sorted()
                        .map(status -> status
                                + new TreeSet<>(responses
                                        .getJsonObject(status)
                                        .getJsonObject("headers", new JsonObject())
                                        .fieldNames()))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/orders", "/inherited"})
    void anOperationIsMatchedToItsAnnotatedMethod(String path) {
        assertThat(responses("get", path).fieldNames())
                .as("Quarkus hook OperationMarks: Quarkus must name each operation's method in"
                        + " x-quarkus-openapi-method-ref, in the form that we compute, and remove it after our filter")
                .contains("429");
    }

    @Test
    void theProblemHasTheFieldsOfARealOne() {
        JsonObject schema = responses("post", "/admin/{id}")
                .getJsonObject("429")
                .getJsonObject("content")
                .getJsonObject("application/problem+json")
                .getJsonObject("schema");
        given().post("/admin/1");
        assertThat(new JsonObject(given().post("/admin/1").asString()).fieldNames())
                .isEqualTo(schema.getJsonObject("properties").fieldNames());
    }

    @Test
    void aNamedDocumentIsDescribedToo() {
        JsonObject named = new JsonObject(
                given().accept("application/json").get("/q/openapi-second").asString());

        assertThat(named.getJsonObject("info").getString("title")).isEqualTo("A named document");
        assertThat(named.getJsonObject("paths")).isEqualTo(new JsonObject(document()).getJsonObject("paths"));
    }

    @Test
    void theApplicationsOwnDescriptionStaysAndNoMarkIsLeft() {
        assertThat(responses("get", "/described").getJsonObject("429").getString("description"))
                .isEqualTo("Our own words");
        assertThat(document()).doesNotContain("x-quarkus");
    }
}
