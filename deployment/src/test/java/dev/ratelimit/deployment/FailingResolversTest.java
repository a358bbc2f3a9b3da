package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.Caller;
import dev.ratelimit.KeyResolver;
import dev.ratelimit.Plan;
import dev.ratelimit.PlanResolver;
import dev.ratelimit.PlanUsage;
import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.StoreUnavailableException;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.response.Response;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.QueryParam;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a call, a peek and an operator get while the bean for the key or the plan is slow or fails. */
class FailingResolversTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .saas.key=query:key
            .saas.per-key=100 per calendar month
            .saas.plan-from=bean:billing
            .saas.plans.pro=1000 per calendar month
            .locking.key=query:key
            .locking.per-key=1/h
            .locking.lockout=2h
            .locking.plan-from=bean:billing
            .locking.plans.pro=3/h
            .login.paths=/login
            .login.key=query:key
            .login.per-key=1/h
            .login.count=failures
            .login.lockout=2h
            .login.plan-from=bean:billing
            .login.plans.pro=3/h
            .open.key=query:key
            .open.per-key=unlimited
            .open.plan-from=bean:billing
            .open.plans.pro=3/d
            .claimed.key=query:key
            .claimed.per-key=unlimited
            .claimed.plan-from=claim:plan
            .claimed.plans.pro=3 per calendar month
            .rate.key=bean:tenant
            .rate.per-key=2/h
            .own.key=bean:tenant
            .own.per-key=2 per calendar month
            .own.on-missing-key=reject
            .planned.key=bean:tenant
            .planned.per-key=2/h
            .planned.plan-from=claim:plan
            .planned.plans.pro=5 per calendar month
            .listed.key=bean:tenant
            .listed.per-key=2/h
            .listed.overrides.vip.keys=acme
            .listed.overrides.vip.limit=5 per calendar month
            .shared.key=bean:tenant
            .shared.per-key=2/h
            .shared.global=5 per calendar month
            """);

    /** Administration knows the plans of recent callers from their calls. */
    private static final Duration UNTIL_CALLS_ARE_FORGOTTEN = Duration.ofMinutes(3);

    enum Database {
        UP,
        SLOW,
        DOWN
    }

    static volatile Database database;

    static <T> Uni<T> lookUp(T answer) {
        return switch (database) {
            case UP -> Uni.createFrom().item(answer);
            case SLOW -> Uni.createFrom().item(answer).onItem().delayIt().by(Duration.ofMillis(700));
            case DOWN -> Uni.createFrom().failure(new IllegalStateException("staged"));
        };
    }

    @Singleton
    @Identifier("billing")
    public static class Billing implements PlanResolver {
        @Override
        public Uni<Plan> plan(Caller caller) {
            return lookUp(Plan.named("pro"));
        }
    }

    @Singleton
    @Identifier("tenant")
    public static class Tenants implements KeyResolver {
        @Override
        public Uni<String> key(Caller caller) {
            return lookUp("acme");
        }
    }

    @Path("/")
    public static class Resource {
        @Inject
        RateLimiter limiter;

        @GET
        @Path("call/{policy}")
        public void call(@PathParam("policy") String policy, @QueryParam("cost") @DefaultValue("1") long cost) {
            limiter.policy(policy).cost(cost).acquireAndAwait().close();
        }

        @GET
        @Path("usage/{policy}")
        public String usage(@PathParam("policy") String policy) {
            PlanUsage usage = limiter.policy(policy).peekAllAndAwait();
            return usage.plan() + " " + usage.limits().get(0).used();
        }

        @GET
        @Path("reset/{policy}")
        public Uni<Void> reset(@PathParam("policy") String policy) {
            return limiter.policy(policy).reset();
        }

        @GET
        @Path("login")
        public jakarta.ws.rs.core.Response login() {
            return jakarta.ws.rs.core.Response.status(401).build();
        }

        void route(@Observes Router router) {
            router.get("/route")
                    .blockingHandler(
                            routing -> limiter.policy("saas").key("stranger").peekAndAwait());
        }
    }

    @Inject
    RateLimiter limiter;

    @Inject
    RateLimitAdmin admin;

    @Inject
    TestRateLimits limits;

    /** New for each test, because a node remembers its callers' plans. */
    private String key;

    @BeforeEach
    void reset() {
        database = Database.UP;
        key = UUID.randomUUID().toString();
        limits.resetAll();
    }

    private Response get(String path) {
        return given().queryParam("key", key).get(path);
    }

    private List<Integer> statuses(int calls, String path) {
        return IntStream.range(0, calls).mapToObj(i -> get(path).statusCode()).toList();
    }

    /** Charges the caller as a pro without asking the bean, as another node would. */
    private void useElsewhere(String policy, long tokens) {
        limiter.policy(policy)
                .key(key)
                .plan("pro")
                .cost(tokens)
                .acquireAndAwait()
                .close();
    }

    private long usedAsPro(String policy) {
        return limiter.policy(policy).key(key).plan("pro").peekAndAwait().used();
    }

    @Test
    void aProCallerKeepsThePlanAndTheQuotaWhileTheBeanIsSlow() {
        assertThat(get("/call/saas?cost=900").statusCode()).isEqualTo(204);

        database = Database.SLOW;
        assertThat(statuses(2, "/call/saas")).containsOnly(204);
        assertThat(get("/usage/saas").asString()).isEqualTo("pro 902");
    }

    @Test
    void withNoLastPlanCallsCountInTheCallersOwnBucket() {
        useElsewhere("saas", 98);

        database = Database.DOWN;
        assertThat(statuses(3, "/call/saas")).containsExactly(204, 204, 503);

        database = Database.UP;
        assertThat(get("/usage/saas").asString()).isEqualTo("pro 100");
    }

    @Test
    void withNoLastPlanNobodyIsToldToComeBackNextMonth() {
        useElsewhere("saas", 900);

        database = Database.SLOW;
        Response refused = get("/call/saas");
        assertThat(refused.statusCode()).isEqualTo(503);
        assertThat(refused.header("Retry-After")).isNull();
        assertThat(refused.header("RateLimit")).isNull();
        assertThat(get("/call/saas?cost=101").statusCode()).isEqualTo(503);

        database = Database.UP;
        assertThat(get("/call/saas").statusCode()).isEqualTo(204);
        assertThat(get("/usage/saas").asString()).isEqualTo("pro 901");
    }

    @Test
    void anUnknownPlanStartsNoLockout() {
        database = Database.DOWN;
        assertThat(statuses(3, "/call/locking")).containsExactly(204, 503, 503);
        assertThat(statuses(3, "/login")).containsExactly(401, 503, 503);

        database = Database.UP;
        assertThat(statuses(3, "/call/locking")).containsExactly(204, 204, 429);
        assertThat(statuses(3, "/login")).containsExactly(401, 401, 429);
    }

    @Test
    void aPauseHoldsUnderAnUnknownPlanWithItsOwnEnd() {
        useElsewhere("saas", 900);
        limiter.policy("saas").key(key).plan("pro").pauseAndAwait(Duration.ofMinutes(1));

        database = Database.DOWN;
        Response refused = get("/call/saas");
        assertThat(refused.statusCode()).isEqualTo(429);
        assertThat(Long.parseLong(refused.header("Retry-After"))).isBetween(1L, 60L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"own", "planned", "listed", "shared"})
    void anUnknownKeyUnderAQuotaIsA503(String policy) {
        database = Database.DOWN;
        assertThat(get("/call/" + policy).statusCode()).isEqualTo(503);

        database = Database.UP;
        assertThat(get("/call/" + policy).statusCode()).isEqualTo(204);
    }

    @Test
    void withoutAQuotaTheAddressStandsInForAnUnknownKey() {
        database = Database.DOWN;
        assertThat(statuses(3, "/call/rate")).containsExactly(204, 204, 429);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/usage/saas", "/usage/open", "/usage/rate", "/usage/own", "/reset/saas", "/reset/rate", "/route"
            })
    void aCountThatCannotBeKnownIsA503(String path) {
        database = Database.DOWN;

        Response response = get(path);
        assertThat(response.statusCode()).isEqualTo(503);
        assertThat(response.asString()).contains("\"kind\":\"STORE\"").doesNotContain("policy");
    }

    @Test
    void neitherCodeNorAnOperatorActsOnAnUnknownPlan() {
        useElsewhere("open", 2);
        limits.advance(UNTIL_CALLS_ARE_FORGOTTEN);
        database = Database.DOWN;
        RateLimiter.Call call = limiter.policy("open").key(key);
        RateLimitAdmin.CallerControl caller = admin.byKey("open", key);

        List<Runnable> actions = List.of(
                call::peekAndAwait,
                call::resetAndAwait,
                () -> call.pauseAndAwait(Duration.ofHours(1)),
                caller::usage,
                caller::reset);
        assertThat(actions)
                .allSatisfy(action -> assertThatThrownBy(action::run).isInstanceOf(StoreUnavailableException.class));
        assertThat(usedAsPro("open")).isEqualTo(2);

        caller.limit("blocked", null);
        assertThat(get("/call/open").statusCode()).isEqualTo(429);
    }

    @Test
    void aTestUsesNoDefaultFolder() {
        assertThat(new File("rate-limit-data")).doesNotExist();
    }

    @Test
    void aResetReachesACallerWhosePlanOnlyAClaimShows() {
        useElsewhere("claimed", 3);
        limiter.policy("claimed").key(key).resetAndAwait();
        assertThat(usedAsPro("claimed")).isZero();

        useElsewhere("claimed", 3);
        limits.advance(UNTIL_CALLS_ARE_FORGOTTEN);
        RateLimitAdmin.CallerControl caller = admin.byKey("claimed", key);
        assertThat(caller.limit()).as("no recent call shows the plan").isEqualTo("unlimited");
        assertThat(caller.lockout()).isEmpty();
        assertThat(usedAsPro("claimed")).as("after a look-up").isEqualTo(3);
        caller.reset();
        assertThat(usedAsPro("claimed")).isZero();
    }
}
