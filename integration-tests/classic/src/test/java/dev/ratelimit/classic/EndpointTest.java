package dev.ratelimit.classic;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.junit.QuarkusTest;
import io.restassured.response.Response;
import jakarta.inject.Inject;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@QuarkusTest
class EndpointTest {

    @Inject
    TestRateLimits limits;

    @Inject
    @RestClient
    Upstream upstream;

    @BeforeEach
    void fillBuckets() {
        limits.resetAll();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/method/plain", "/method/uni", "/method/stage", "/method/events", "/class", "/interface"})
    void twoCallsPassAndTheThirdGetsAProblem(String path) {
        assertAdmitsTwo(path, "two");
    }

    @Test
    void aPathNeedsNoAnnotation() {
        assertAdmitsTwo("/method/by-path", "path");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "uni", "stage", "events"})
    void anArgumentTellsCallersApart(String endpoint) {
        assertAdmitsTwo("/argument/" + endpoint + "?name=ann", "named");
        assertThat(statuses("/argument/" + endpoint + "?name=bob")).containsExactly(200);
    }

    @Test
    void aMethodOptsOutOfItsClassesPolicy() {
        assertThat(statuses("/class/free", "/class/free", "/class/free")).containsOnly(200);
        assertThat(given().get("/class/free").header("RateLimit")).isNull();
    }

    @Test
    void anArgumentGivesTheCostAndItsRefusalChargesNoOtherPolicy() {
        String cost = "/argument/cost?size=";
        assertThat(statuses(cost + 7, cost + 4, cost + 3, "/method/plain")).containsExactly(200, 429, 200, 429);
    }

    @Test
    void aCostBelowOneIsTheClientsError() {
        given().get("/argument/cost?size=0").then().statusCode(400).contentType("application/problem+json");
    }

    @Test
    void aUserSetByTheApplicationsFilterHasABucketOfItsOwn() {
        assertThat(Stream.of("ann", "ann", "ann", "bob")
                        .map(user -> given().header(HeaderLogin.HEADER, user)
                                .get("/method/plain")
                                .statusCode()))
                .containsExactly(200, 200, 429, 200);
        assertThat(statuses("/method/plain")).containsExactly(200);
    }

    @Test
    void aRestClientIsLimited() {
        assertThat(List.of(upstream.call(), upstream.call())).containsOnly("ok");
        assertThatThrownBy(upstream::call).isInstanceOf(RateLimitExceededException.class);
    }

    private static void assertAdmitsTwo(String path, String policy) {
        for (int remaining = 1; remaining >= 0; remaining--) {
            Response admitted = given().get(path);
            assertThat(admitted.statusCode()).isEqualTo(200);
            assertThat(admitted.asString()).contains("ok");
            assertQuota(admitted, policy, remaining);
        }
        Response refused = given().get(path);
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(refused.contentType()).startsWith("application/problem+json");
        assertThat(refused.jsonPath().getString("policy")).isEqualTo(policy);
        assertThat(refused.headers().getValues("Retry-After"))
                .singleElement()
                .satisfies(seconds -> assertThat(Integer.parseInt(seconds)).isBetween(1700, 1800));
        assertQuota(refused, policy, 0);
    }

    private static void assertQuota(Response response, String policy, int remaining) {
        assertThat(response.headers().getValues("RateLimit-Policy")).containsExactly("\"" + policy + "\";q=2;w=3600");
        assertThat(response.headers().getValues("RateLimit"))
                .singleElement()
                .asString()
                .startsWith("\"" + policy + "\";r=" + remaining + ";");
    }

    private static List<Integer> statuses(String... paths) {
        return Stream.of(paths).map(path -> given().get(path).statusCode()).toList();
    }
}
