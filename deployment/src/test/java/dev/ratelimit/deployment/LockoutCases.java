package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.get;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.Lockout;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.security.UnauthorizedException;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.specification.RequestSpecification;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.Router;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.ObservesAsync;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Lockouts, challenges and parallel logins, which must hold whether authentication is eager or lazy. */
public abstract class LockoutCases extends RightPasswordCases {
    static QuarkusUnitTest app(boolean proactive) {
        return Apps.withLogins(PROPERTIES + """
                .login.paths=/locking
                .login.per-key=3/m
                .login.count=failures
                .login.lockout=15m
                .all.paths=/all/*
                .all.per-key=5/h
                .all.count=failures
                .code.per-key=2/h
                .code.count=failures
                .code.lockout=1h
                quarkus.rate-limit.admin.role=operator
                quarkus.http.auth.basic=true
                quarkus.http.auth.permission.closed.paths=/all/by-permission
                quarkus.http.auth.permission.closed.policy=authenticated
                quarkus.http.auth.proactive=""" + proactive, "quarkus-hibernate-validator");
    }

    @Path("/")
    public static class Resource {
        @GET
        @Path("locking")
        @RolesAllowed("user")
        public void locking() {}

        @GET
        @Path("all/by-role")
        @RolesAllowed("user")
        public void byRole() {}

        @GET
        @Path("all/by-permission")
        public void byPermission() {}

        @GET
        @Path("all/slow")
        @RolesAllowed("user")
        public Uni<Void> slow() {
            return Uni.createFrom().voidItem().onItem().delayIt().by(Duration.ofMillis(100));
        }

        @GET
        @Path("all/own-check")
        public void ownCheck() {
            throw new UnauthorizedException();
        }
    }

    @Singleton
    public static class Routes {
        void add(@Observes Router router) {
            router.get("/all/moved").handler(routing -> routing.reroute("/all/by-role"));
        }
    }

    @Singleton
    public static class Observer {
        static final List<String> SEEN = new CopyOnWriteArrayList<>();

        void lockedOut(@ObservesAsync Lockout lockout) {
            SEEN.add(lockout.policy() + " " + lockout.caller() + " " + lockout.duration());
        }
    }

    @Inject
    TestRateLimits limits;

    @BeforeEach
    void reset() {
        limits.resetAll();
        Logins.CHECKS.set(0);
        Observer.SEEN.clear();
    }

    private static RequestSpecification as(String user, String password) {
        return given().auth().preemptive().basic(user, password);
    }

    private static List<Integer> inParallel(String password) throws IOException {
        String credentials = Base64.getEncoder().encodeToString(("ann:" + password).getBytes(StandardCharsets.UTF_8));
        List<Socket> sockets = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            sockets.add(Apps.send("GET /all/slow HTTP/1.1\r\nAuthorization: Basic " + credentials));
        }
        List<Integer> statuses = new ArrayList<>();
        for (Socket socket : sockets) {
            statuses.add(Apps.status(socket));
        }
        return statuses;
    }

    @Test
    void threeWrongPasswordsLockTheRightOneOutForFifteenMinutes() {
        assertThat(statuses(3, i -> as("ann", "wrong"), "/locking")).containsOnly(401);

        assertThat(Long.parseLong(as("ann", "right").get("/locking").header("Retry-After")))
                .isBetween(890L, 900L);
        for (int minute = 0; minute < 14; minute++) {
            limits.advance(Duration.ofMinutes(1));
            as("ann", "right").get("/locking").then().statusCode(429);
        }
        limits.advance(Duration.ofMinutes(1));
        as("ann", "right").get("/locking").then().statusCode(204);
        await().untilAsserted(() -> assertThat(Observer.SEEN).containsExactly("login 127.0.0.1 PT15M"));
    }

    @Test
    void anOperatorSeesALockoutAndEndsIt() {
        String caller = "/q/rate-limit/policies/login/caller?address=127.0.0.1";
        assertThat(as("operator", "right").get(caller).jsonPath().getString("lockout"))
                .isNull();
        statuses(4, i -> as("ann", "wrong"), "/locking");

        assertThat(as("operator", "right").get(caller).jsonPath().getLong("lockout.seconds-left"))
                .isBetween(880L, 900L);
        assertThat(as("operator", "right").delete(caller).statusCode()).isLessThan(300);
        as("ann", "right").get("/locking").then().statusCode(204);
    }

    @Test
    void twentyRightPasswordsInParallelAllPassAndOfTwentyWrongOnesFiveAreChecked() throws IOException {
        assertThat(inParallel("right")).containsOnly(204);
        Logins.CHECKS.set(0);

        assertThat(inParallel("wrong")).filteredOn(status -> status == 429).hasSize(15);
        assertThat(Logins.CHECKS).hasValue(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"/all/by-role", "/all/by-permission"})
    void aChallengeToARequestWithoutCredentialsIsNoFailure(String path) {
        for (int i = 0; i < 10; i++) {
            get(path).then().statusCode(401);
            as("ann", "right").get(path).then().statusCode(204);
        }
    }

    @Test
    void aRequestThatIsReroutedIsJudgedByItsAnswer() {
        assertThat(statuses(8, i -> as("ann", "right"), "/all/moved")).containsOnly(204);
    }

    @Test
    void credentialsThatNoMechanismReadsStillCount() {
        assertThat(statuses(6, i -> given().header("Authorization", "Bearer guess" + i), "/all/by-role"))
                .endsWith(401, 429);
    }

    @Test
    void theApplicationsOwnRefusalStillCounts() {
        assertThat(statuses(6, "/all/own-check")).endsWith(401, 429);
    }

    @Test
    void fromCodeAPermitThatIsClosedOrLeftAloneIsAFailure() {
        RateLimiter.Call call = limiter.policy("code").key("ann");
        call.acquireAndAwait().settle(0);
        call.acquireAndAwait().close();
        call.acquireAndAwait();

        limits.advance(Duration.ofSeconds(3));

        await().untilAsserted(() -> assertThat(Observer.SEEN).containsExactly("code ann PT1H"));
    }
}
