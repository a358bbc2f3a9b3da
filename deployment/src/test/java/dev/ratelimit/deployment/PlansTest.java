package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Caller;
import dev.ratelimit.Plan;
import dev.ratelimit.PlanResolver;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.specification.RequestSpecification;
import io.smallrye.jwt.build.Jwt;
import io.smallrye.jwt.build.JwtClaimsBuilder;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plans from real signed tokens. The key pair is seeded, because two class loaders each make it. */
class PlansTest {

    private static final KeyPair KEYS = newKeys();

    @RegisterExtension
    static final QuarkusUnitTest APP =
            Apps.app("""
            .api.per-key=2/h
            .api.plan-from=role:Staff, claim:plan
            .api.plans.gold=5/h
            .api.plans.staff=unlimited
            .api.plans.banned=blocked
            .api.overrides.partner.keys=partner, 203.0.113.9
            .api.overrides.partner.limit=3/h
            .api.exempt=role:monitor, 198.51.100.0/24
            .looked-up.per-key=1/h
            .looked-up.key=header:X-Key
            .looked-up.plan-from=bean:billing
            .looked-up.plans.gold=3/h
            .open.per-key=unlimited
            .open.key=header:X-Key
            .open.plan-from=bean:billing
            .tenant.key=claim:tenant
            .tenant.per-key=3/h
            .member.key=claim:tenant, user
            .member.per-key=2/h
            .bearer.paths=/bearer
            .bearer.per-key=2/h
            .bearer.count=failures
            quarkus.rate-limit.trusted-proxies=127.0.0.1
            quarkus.rate-limit.store.timeout=200ms
            mp.jwt.verify.issuer=test
            mp.jwt.verify.publickey=""" + Base64.getEncoder().encodeToString(KEYS.getPublic().getEncoded()), "quarkus-smallrye-jwt");

    @Path("/")
    public static class Resource {
        @GET
        @Path("api")
        @RateLimited("api")
        public void api() {}

        @GET
        @Path("looked-up")
        @RateLimited("looked-up")
        public void lookedUp() {}

        @GET
        @Path("open")
        @RateLimited("open")
        public void open() {}

        @GET
        @Path("tenant")
        @RateLimited("tenant")
        @RateLimited("member")
        public void tenant() {}

        @Inject
        RateLimiter limiter;

        @GET
        @Path("reset")
        public long reset(@QueryParam("user") String user) {
            limiter.policy("api").key(user).resetAndAwait();
            return limiter.policy("api").key(user).peekAndAwait().burst();
        }

        @GET
        @Path("bearer")
        public void bearer() {}
    }

    @Singleton
    @io.smallrye.common.annotation.Identifier("billing")
    public static class Billing implements PlanResolver {
        @Override
        public Uni<Plan> plan(Caller caller) {
            return switch (caller.key().orElse("")) {
                case "gold" ->
                    Uni.createFrom().item(Plan.named("gold")).onItem().delayIt().by(Duration.ofMillis(2));
                case "own" -> Uni.createFrom().item(Plan.withLimits("4/h"));
                case "garbled" -> Uni.createFrom().item(Plan.withLimits("lots"));
                case "fails" -> Uni.createFrom().failure(new IllegalStateException("no database"));
                case "hangs" -> Uni.createFrom().nothing();
                default -> Uni.createFrom().nullItem();
            };
        }
    }

    @Inject
    TestRateLimits limits;

    @BeforeEach
    void reset() {
        limits.resetAll();
    }

    private static KeyPair newKeys() {
        try {
            java.security.SecureRandom seeded = java.security.SecureRandom.getInstance("SHA1PRNG");
            seeded.setSeed(1);
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048, seeded);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Supplier<RequestSpecification> with(JwtClaimsBuilder claims) {
        String token = claims.issuer("test").sign(KEYS.getPrivate());
        return () -> given().auth().oauth2(token);
    }

    private static long passing(int calls, Supplier<RequestSpecification> caller, String path) {
        List<Integer> statuses = statuses(calls, i -> caller.get(), path);
        assertThat(statuses).isSubsetOf(204, 429);
        return statuses.stream().filter(status -> status == 204).count();
    }

    @ParameterizedTest
    @CsvSource({
        "ann, user, gold, 5",
        "ann, user, GOLD, 5",
        "ann, user, unheard-of, 2",
        "ann, user, banned, 0",
        "ann, Staff, banned, 7",
        "partner, user, gold, 3",
        "203.0.113.9, user, none, 2",
        "ann, monitor, banned, 7"
    })
    void theTokenPicksTheLimit(String user, String role, String plan, long passing) {
        assertThat(passing(7, with(Jwt.upn(user).groups(role).claim("plan", plan)), "/api"))
                .isEqualTo(passing);
    }

    @ParameterizedTest
    @CsvSource({"203.0.113.8, 2", "203.0.113.9, 3", "198.51.100.77, 7"})
    void anAddressCanBeOverriddenOrExempt(String address, long passing) {
        assertThat(passing(7, () -> given().header("X-Forwarded-For", address), "/api"))
                .isEqualTo(passing);
    }

    @Test
    void anUpgradeAppliesOnTheNextRequestWithWhatWasUsed() {
        assertThat(passing(3, with(Jwt.upn("ann")), "/api")).isEqualTo(2);
        assertThat(passing(5, with(Jwt.upn("ann").claim("plan", "gold")), "/api"))
                .isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"garbled", "fails", "hangs"})
    void aFailedBeanMeansTheBaseLimitAndThenA503(String key) {
        assertThat(statuses(3, i -> given().header("X-Key", key), "/looked-up")).containsExactly(204, 503, 503);
    }

    @ParameterizedTest
    @CsvSource({"gold, 3", "own, 4", "nobody, 1"})
    void aBeanPicksThePlan(String key, long passing) {
        assertThat(passing(5, () -> given().header("X-Key", key), "/looked-up")).isEqualTo(passing);
    }

    @ParameterizedTest
    @CsvSource({"nobody, 204", "fails, 503", "hangs, 503"})
    void aFailedBeanNeverMeansUnlimited(String key, int status) {
        assertThat(given().header("X-Key", key).get("/open").statusCode()).isEqualTo(status);
    }

    @Test
    void aTenantHasALimitAndEachOfItsUsersOneInside() {
        assertThat(passing(4, with(Jwt.upn("ann").claim("tenant", "acme")), "/tenant"))
                .isEqualTo(2);
        assertThat(passing(4, with(Jwt.upn("bob").claim("tenant", "acme")), "/tenant"))
                .isEqualTo(1);
        assertThat(passing(4, with(Jwt.upn("ann").claim("tenant", "other")), "/tenant"))
                .isEqualTo(2);
    }

    @Test
    void theRequestsPlanAppliesToItsOwnBucketOnly() {
        assertThat(passing(3, with(Jwt.upn("ann")), "/api")).isEqualTo(2);
        assertThat(with(Jwt.upn("boss").groups("Staff"))
                        .get()
                        .get("/reset?user=ann")
                        .asString())
                .isEqualTo("2");
        assertThat(passing(3, with(Jwt.upn("ann")), "/api")).isEqualTo(2);
        assertThat(with(Jwt.upn("bob").claim("plan", "gold"))
                        .get()
                        .get("/reset?user=bob")
                        .asString())
                .isEqualTo("5");
    }

    @Test
    void guessedTokensAreLimited() {
        assertThat(statuses(3, i -> given().auth().oauth2("guess" + i), "/bearer"))
                .containsExactly(401, 401, 429);
    }
}
