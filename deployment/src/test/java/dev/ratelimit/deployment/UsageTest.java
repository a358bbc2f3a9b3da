package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.get;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.Permit;
import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a product with plans needs: calendar quotas, a usage page and metering. */
class UsageTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .api.per-key=3 per calendar month
            .api.key=header:X-Tenant
            .api.time-zone=Europe/Berlin
            .api.plans.pro=8/h, 10_000 / calendar month, 2 concurrent
            .api.plans.banned=blocked
            .api.plans.staff=unlimited
            .exports.per-key=100/h
            .exports.key=header:X-Tenant
            .exports.overrides.small.keys=small
            .exports.overrides.small.limit=2 per calendar month, 1 concurrent
            .requests.per-key=100/h
            .tokens.per-key=1000/d
            """, "quarkus-rest-jackson");

    @Path("/")
    public static class Resource {
        @Inject
        RateLimiter limiter;

        @GET
        @Path("api")
        @RateLimited("api")
        public void api() {}

        @GET
        @Path("usage")
        public Uni<PlanUsage> usage(@QueryParam("plan") String plan) {
            return (plan == null ? limiter.policy("api") : limiter.policy("api").plan(plan)).peekAll();
        }

        @GET
        @Path("chat")
        @Produces(MediaType.SERVER_SENT_EVENTS)
        @RateLimited("requests")
        @RateLimited(value = "tokens", costFrom = "maxTokens", defaultCost = 300)
        public Multi<String> chat(@QueryParam("maxTokens") Integer maxTokens, @QueryParam("actual") int actual) {
            Permit permit = limiter.currentPermit();
            return Multi.createFrom().items("a", "b").onCompletion().invoke(() -> {
                if (actual > 0) {
                    permit.settle(actual);
                }
            });
        }
    }

    @Inject
    RateLimiter limiter;

    @Inject
    RateLimitAdmin admin;

    @Inject
    TestRateLimits limits;

    @BeforeEach
    void reset() {
        limits.resetAll();
    }

    private Instant resetsAt() {
        return limiter.policy("api")
                .key("any")
                .peekAllAndAwait()
                .limits()
                .get(0)
                .resetsAt();
    }

    @Test
    void aQuotaFollowsTheCalendarAndTheTestClock() {
        limits.advance(Duration.ofSeconds(limiter.policy("api")
                        .key("any")
                        .peekAllAndAwait()
                        .limits()
                        .get(0)
                        .resetsInSeconds()
                + 5));
        PlanUsage.OfLimit month =
                limiter.policy("api").key("any").peekAllAndAwait().limits().get(0);
        assertThat(month.resetsAt().atZone(ZoneId.of("Europe/Berlin")).toString())
                .matches("....-..-01T00:00[+].*");
        limits.advance(Duration.ofSeconds(month.resetsInSeconds() - 60));

        assertThat(statuses(3, "/api")).containsOnly(204);
        Response refused = get("/api");
        assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(30L, 60L);
        assertThat(refused.header("RateLimit")).matches("\"api\";r=0;t=[3-6]\\d");

        limits.advance(Duration.ofSeconds(61));
        assertThat(statuses(4, "/api")).containsExactly(204, 204, 204, 429);
        assertThat(resetsAt()).isAfter(month.resetsAt().plus(Duration.ofDays(27)));
    }

    @Test
    void theUsagePageShowsThePlanAndEachLimitAsWritten() {
        given().header("X-Tenant", "acme").get("/api");
        Permit running = limiter.policy("api").key("acme").plan("pro").cost(2).acquireAndAwait();

        JsonPath usage =
                given().header("X-Tenant", "acme").get("/usage?plan=PRO").jsonPath();
        running.close();

        assertThat(usage.getString("plan")).isEqualTo("pro");
        assertThat(usage.getList("limits.limit")).containsExactly("8/h", "10_000 / calendar month", "2 concurrent");
        assertThat(usage.getList("limits.used")).containsExactly(2, 3, 1);
        assertThat(usage.getList("limits.remaining")).containsExactly(6, 9997, 1);
        assertThat(usage.getString("limits[1].resetsAt")).isEqualTo(resetsAt().toString());
        assertThat(usage.<String, Object>getMap("limits[2]"))
                .containsOnlyKeys(
                        "limit",
                        "total",
                        "used",
                        "remaining",
                        "resetsAt",
                        "resetsInSeconds",
                        "periodStart",
                        "granted",
                        "overage",
                        "previousUsed")
                .containsEntry("resetsAt", null);
    }

    @Test
    void anOverrideMayHaveAQuotaAndSlots() {
        assertTwoExportsOneAtATime("small");
    }

    @Test
    void aLiveChangeMayHaveAQuotaAndSlots() {
        admin.change("exports", Map.of("per-key", "2 per calendar month, 1 concurrent"), null);
        try {
            assertTwoExportsOneAtATime("anyone");
        } finally {
            admin.undo("exports");
        }
    }

    @Test
    void aCallersOwnLimitMayHaveAQuotaAndSlots() {
        admin.byKey("exports", "singled-out").limit("2 per calendar month, 1 concurrent", null);

        assertTwoExportsOneAtATime("singled-out");
    }

    private void assertTwoExportsOneAtATime(String tenant) {
        RateLimiter.Call export = limiter.policy("exports").key(tenant);
        Permit first = export.acquireAndAwait();
        assertThatThrownBy(export::acquireAndAwait).isInstanceOf(RateLimitExceededException.class);
        first.close();
        export.acquireAndAwait().close();
        assertThatThrownBy(export::acquireAndAwait).isInstanceOf(RateLimitExceededException.class);
    }

    @Test
    void theUsagePageKnowsCallersWithoutAPlanOrABucket() {
        assertThat(get("/usage").jsonPath().getString("plan")).isNull();
        assertThat(get("/usage?plan=staff").jsonPath().getList("limits")).isEmpty();
        assertThat(get("/usage?plan=banned").jsonPath().getList("limits.limit")).containsExactly("blocked");
    }

    @ParameterizedTest
    @CsvSource({
        "maxTokens=500&actual=70, 200, 70, 1",
        "actual=70, 200, 70, 1",
        "actual=0, 200, 300, 1",
        "maxTokens=0, 400, 0, 0"
    })
    void aSettlementGoesToTheMeteredPolicyAndAMissingCostHasADefault(
            String query, int status, long tokens, long requests) {
        get("/chat?" + query).then().statusCode(status);

        assertThat(limiter.policy("tokens").address("127.0.0.1").peekAndAwait().used())
                .isEqualTo(tokens);
        assertThat(limiter.policy("requests")
                        .address("127.0.0.1")
                        .peekAndAwait()
                        .used())
                .isEqualTo(requests);
    }
}
