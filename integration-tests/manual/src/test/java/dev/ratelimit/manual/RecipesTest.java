package dev.ratelimit.manual;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.test.junit.QuarkusTestProfile;
import io.quarkus.test.junit.TestProfile;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the manual's code with the properties that its recipes print. */
@QuarkusTest
@TestProfile(RecipesTest.FromThePages.class)
class RecipesTest {
    public static class FromThePages implements QuarkusTestProfile {
        @Override
        public Map<String, String> getConfigOverrides() {
            Map<String, String> properties = new HashMap<>();
            Block.inLanguage("properties").stream()
                    .filter(block -> block.heading().startsWith("Recipe"))
                    .forEach(block -> properties.putAll(block.properties()));
            return properties;
        }
    }

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @Inject
    PlacesResource places;

    @RestClient
    Geocoder geocoder;

    @BeforeEach
    void refill() {
        limits.resetAll();
    }

    @Test
    void aStreamIsChargedWhatItUsed() {
        given().contentType("application/json")
                .body("{\"text\": \"a b c\", \"maxTokens\": 20000}")
                .post("/llm")
                .then()
                .statusCode(200);
        await().until(() ->
                limiter.policy("llm").address("127.0.0.1").peekAndAwait().used() < 2000);
        given().contentType("application/json")
                .body("{\"text\": \"a\", \"maxTokens\": 20001}")
                .post("/llm")
                .then()
                .statusCode(429);
    }

    @Test
    void aPausedUpstreamIsNotCalledUntilThePauseIsOver() {
        places.backOff(Duration.ofMinutes(1));
        assertThatThrownBy(() -> geocoder.find("Oslo").await().indefinitely())
                .isInstanceOf(RateLimitExceededException.class);

        limits.advance(Duration.ofMinutes(1));
        assertThat(geocoder.find("Oslo").await().indefinitely()).isEqualTo(new Place("Oslo"));
    }

    @Test
    void aPromptWithoutMaxTokensIsChargedWhatItUsed() {
        given().contentType("application/json")
                .body("{\"text\": \"a b c\"}")
                .post("/llm")
                .then()
                .statusCode(200);

        await().until(() -> limiter.policy("llm")
                        .address("127.0.0.1")
                        .peekAllAndAwait()
                        .limits()
                        .get(1)
                        .used()
                <= 3);
    }

    @Test
    void theUsageEndpointShowsWhatAnExportCost() {
        given().post("/saas/exports").then().statusCode(204);

        assertThat(given().get("/saas/usage").jsonPath().getMap("limits[1]"))
                .containsEntry("limit", "10000 per calendar month")
                .containsEntry("remaining", 9999);
    }

    @Test
    void fiveFailedLoginsLockOutForFifteenMinutes() {
        RateLimiter.Call ann = limiter.policy("login-name").key("ann", "127.0.0.1");
        for (int i = 0; i < 5; i++) {
            ann.acquireAndAwait().close();
        }

        assertThat(Long.parseLong(given().auth()
                        .preemptive()
                        .basic("Ann", "right")
                        .get("/login")
                        .header("Retry-After")))
                .isBetween(880L, 900L);
    }

    @Test
    void aTenantsUserHasTwoLimits() {
        assertThat(given().get("/orders").header("RateLimit-Policy"))
                .contains("\"tenant\";q=100", "\"tenant/2\";q=10000", "\"member\";q=10");
    }

    @Test
    void beansPickTheKeyAndThePlanAndTheMapperAnswers() {
        assertThat(Stream.of("acme", "acme", "other", "other")
                        .map(tenant ->
                                given().get("/shop/billed?tenant=" + tenant).asString()))
                .containsExactly("", "", "", "Slow down: billed");
    }

    @Test
    void theLoginPathMeetsBothPolicies() {
        assertThat(given().auth()
                        .preemptive()
                        .basic("ann", "wrong")
                        .get("/login")
                        .header("RateLimit-Policy"))
                .contains("\"login-name\";q=5", "\"login\";q=100");
    }
}
