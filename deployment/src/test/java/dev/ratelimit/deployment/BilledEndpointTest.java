package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.PlanUsage;
import dev.ratelimit.QuotaThreshold;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.enterprise.inject.Stereotype;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Response;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Billing, outgoing calls and the controls for tests, in an application. */
class BilledEndpointTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.withLogins("""
            .paid.per-key=100/h, 4 per calendar month overage 1
            .paid.refund-on=5xx, 404
            .paid.notify-at=50%
            .paid.renews-from=claim:since
            quarkus.http.auth.basic=true
            .other.global=100/h
            .accounts.per-key=100/h
            .accounts.follow-upstream=true
            quarkus.rest-client.upstream.url=http://127.0.0.1:${quarkus.http.test-port:8081}
            """, "quarkus-rest-client");

    @Stereotype
    @RateLimited("paid")
    @RateLimited("other")
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Paid {}

    @Stereotype
    @Paid
    @Retention(RetentionPolicy.RUNTIME)
    public @interface PaidToo {}

    @ApplicationScoped
    @PaidToo
    public static class Reports {
        public void fail() {
            throw new IllegalStateException();
        }

        public void make() {}
    }

    @ApplicationScoped
    public static class Customers {
        static final List<QuotaThreshold> THRESHOLDS = new CopyOnWriteArrayList<>();

        void reached(@ObservesAsync QuotaThreshold threshold) {
            THRESHOLDS.add(threshold);
        }
    }

    @RegisterRestClient(configKey = "upstream")
    public interface Upstream {
        @GET
        @Path("last/{account}")
        @RateLimited(value = "accounts", keyFrom = "account")
        String last(@PathParam("account") String account);
    }

    @Path("/")
    public static class Shop {
        @RestClient
        Upstream upstream;

        @GET
        @Path("paid/{status}")
        @Paid
        public Response paid(@PathParam("status") int status) {
            return Response.status(status).build();
        }

        @GET
        @Path("last/{account}")
        public Response last() {
            return Response.ok("last")
                    .header("RateLimit", "\"theirs\";r=0;t=40")
                    .build();
        }

        @GET
        @Path("through/{account}")
        public String through(@PathParam("account") String account) {
            return upstream.last(account);
        }
    }

    @Inject
    TestRateLimits limits;

    @Inject
    RateLimiter limiter;

    @Inject
    Reports reports;

    @BeforeEach
    void reset() {
        limits.resetAll();
        Customers.THRESHOLDS.clear();
    }

    private RateLimiter.Call caller() {
        return limiter.policy("paid").address("127.0.0.1");
    }

    private List<Long> used(RateLimiter.Call call) {
        return call.peekAllAndAwait().limits().stream()
                .map(PlanUsage.OfLimit::used)
                .toList();
    }

    @Test
    void theFieldsCountGrantsAndOverageAndAThresholdFires() {
        caller().grantAndAwait(2);
        assertThat(Apps.statuses(6, "/paid/200")).containsOnly(200);

        io.restassured.response.Response last = given().get("/paid/200");
        assertThat(last.header("RateLimit-Policy")).contains("\"paid/2\";q=7;");
        assertThat(last.header("RateLimit")).contains("\"paid/2\";r=0;");
        given().get("/paid/200").then().statusCode(429);
        assertThat(limiter.policy("other").peekAndAwait().used()).isEqualTo(7);
        await().untilAsserted(() -> assertThat(Customers.THRESHOLDS)
                .singleElement()
                .extracting(QuotaThreshold::keys, QuotaThreshold::limit, QuotaThreshold::used)
                .containsExactly(List.of("127.0.0.1"), "4 per calendar month overage 1", 3L));
    }

    @Test
    void aListedStatusGetsItsQuotaBackButNotItsRate() {
        Stream.of(500, 503, 404, 400, 200).forEach(status -> given().get("/paid/" + status));

        await().untilAsserted(() -> assertThat(used(caller())).containsExactly(5L, 2L));
    }

    @Test
    void aBeanThatThrowsCountsAsA500() {
        reports.make();
        assertThatThrownBy(reports::fail).isInstanceOf(IllegalStateException.class);
        limiter.policy("paid").acquireAndAwait().close();

        assertThat(used(limiter.policy("paid"))).containsExactly(3L, 2L);
    }

    @ParameterizedTest
    @CsvSource({
        "2020-01-07T09:30:00Z, 09:30",
        "2020-01-07T10:30:00+01:00, 09:30",
        "1578389400, 09:30",
        "2020-01-07, 00:00"
    })
    void aClaimSaysWhenPeriodsStartAndOneThatCannotBeReadChangesNothing(String claim, LocalTime time) {
        for (String since : List.of(claim, "soon", "1578389400000")) {
            Logins.ATTRIBUTES.put("since", since);
            given().auth()
                    .preemptive()
                    .basic("ann", "right")
                    .get("/paid/200")
                    .then()
                    .statusCode(200);
        }

        PlanUsage.OfLimit month =
                limiter.policy("paid").key("ann").peekAllAndAwait().limits().get(1);
        assertThat(month.used()).isEqualTo(3);
        assertThat(month.periodStart().atOffset(ZoneOffset.UTC))
                .matches(start ->
                        start.getDayOfMonth() == 7 && start.toLocalTime().equals(time));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1, Long.MAX_VALUE})
    void aBadGrantChangesNothing(long tokens) {
        assertThatThrownBy(() -> caller().grant(tokens)).hasMessageContaining("from 1 to");
        assertThatThrownBy(() -> limiter.policy("other").grantAndAwait(1)).hasMessageContaining("no calendar quota");
        assertThat(caller().peekAllAndAwait().limits().get(1).granted()).isZero();
    }

    @Test
    void anUpstreamWithNothingLeftPausesThatAccountAndOurCallerGetsA503() {
        assertThat(given().get("/through/a").then().statusCode(200).extract().header("RateLimit"))
                .isNull();

        io.restassured.response.Response refused = given().get("/through/a");
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(Integer.parseInt(refused.header("Retry-After"))).isBetween(20, 40);
        assertThat(refused.header("RateLimit-Policy")).isNull();
        given().get("/through/b").then().statusCode(200);
    }

    @Test
    void resetAllUndoesWhatATestHasDone() {
        Instant periodStart = caller().peekAllAndAwait().limits().get(1).periodStart();
        limits.limit("paid", "1/h");
        limits.disable();
        assertThat(Apps.statuses(3, "/paid/200")).containsOnly(200);
        limits.enable();
        assertThat(Apps.statuses(2, "/paid/200")).containsExactly(200, 429);
        limits.advance(Duration.ofDays(70));
        limits.disable();

        limits.resetAll();

        assertThat(Apps.statuses(6, "/paid/200")).containsExactly(200, 200, 200, 200, 200, 429);
        assertThat(caller().peekAllAndAwait().limits().get(1).periodStart()).isEqualTo(periodStart);
    }
}
