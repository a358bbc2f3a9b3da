package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import io.quarkus.security.Authenticated;
import io.restassured.specification.RequestSpecification;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.inject.Inject;
import jakarta.validation.constraints.Min;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The manual's login recipe: what locks a user out, and what must not. */
public abstract class RightPasswordCases {

    static final String PROPERTIES = """
            .recipe.paths=/recipe/*
            .recipe.key=basic-user, ip
            .recipe.per-key=5/15m
            .recipe.count=failures
            .recipe.lockout=15m
            .otp.per-key=5/15m
            .otp.count=failures
            .otp.lockout=15m
            quarkus.http.auth.permission.staff.paths=/recipe/by-permission
            quarkus.http.auth.permission.staff.policy=staff
            quarkus.http.auth.policy.staff.roles-allowed=boss
            """;

    /** One for each request whose method runs, and waits to be let go. */
    static final BlockingQueue<CompletableFuture<Boolean>> RUNNING = new LinkedBlockingQueue<>();

    static final Semaphore LEFT = new Semaphore(0);

    static CompletableFuture<Boolean> running(RoutingContext routing) {
        routing.request().connection().closeHandler(closed -> LEFT.release());
        CompletableFuture<Boolean> gate = new CompletableFuture<>();
        RUNNING.add(gate);
        return gate;
    }

    @Path("/recipe")
    @Authenticated
    public static class Account {
        @GET
        public void show() {}

        @GET
        @Path("events")
        @Produces(MediaType.SERVER_SENT_EVENTS)
        public Multi<String> events() {
            return Multi.createFrom().emitter(events -> events.emit("first"));
        }

        @GET
        @Path("download")
        public StreamingOutput download(RoutingContext routing) {
            return out -> {
                out.write(new byte[100_000]);
                running(routing).join();
                out.write(new byte[100_000]);
            };
        }

        @GET
        @Path("slow")
        public String slow(RoutingContext routing) {
            return running(routing).join().toString();
        }

        @GET
        @Path("slow-uni")
        public Uni<Boolean> slowUni(RoutingContext routing) {
            return Uni.createFrom().completionStage(running(routing));
        }

        @GET
        @Path("slow-multi")
        @Produces(MediaType.TEXT_PLAIN)
        public Multi<String> slowMulti(RoutingContext routing) {
            running(routing);
            return Multi.createFrom().nothing();
        }

        @GET
        @Path("missing")
        public void missing() {
            throw new NotFoundException();
        }

        @GET
        @Path("valid")
        public void valid(@QueryParam("n") @Min(1) int n) {}

        @GET
        @Path("by-role")
        @RolesAllowed("boss")
        public void byRole() {}

        @GET
        @Path("by-permission")
        public void byPermission() {}

        @GET
        @Path("broken")
        public Response broken() {
            return Response.serverError().build();
        }

        @GET
        @Path("own-check")
        public Response ownCheck() {
            return Response.status(403).entity("No").build();
        }
    }

    @Path("/otp")
    @Authenticated
    public static class Codes {
        @GET
        @RateLimited("otp")
        public Response check(@QueryParam("code") String code, RoutingContext routing) {
            if (code != null) {
                running(routing).join();
            }
            return Response.status("wrong".equals(code) ? 401 : 200)
                    .entity("Checked")
                    .build();
        }

        @GET
        @Path("broken")
        @RateLimited("otp")
        public Response broken() {
            return Response.serverError().entity("Broken").build();
        }
    }

    @Inject
    RateLimiter limiter;

    private static RequestSpecification ann(String password) {
        return given().auth().preemptive().basic("ann", password);
    }

    private static Socket send(String path, String password) throws IOException {
        return Apps.send("GET " + path + " HTTP/1.1\r\nAuthorization: Basic "
                + Base64.getEncoder().encodeToString(("ann:" + password).getBytes(StandardCharsets.UTF_8)));
    }

    /** The client leaves while the method runs, and the method goes on once the server has noticed. */
    private static void leaveDuring(String path) throws Exception {
        Socket client = send(path, "right");
        CompletableFuture<Boolean> method = RUNNING.poll(30, TimeUnit.SECONDS);
        assertThat(method).as("the method runs").isNotNull();
        client.close();
        assertThat(LEFT.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
        method.complete(true);
    }

    private void assertNothingCounts() {
        await().until(() ->
                limiter.policy("recipe").key("ann", "127.0.0.1").peekAndAwait().used() == 0);
        ann("right").get("/recipe").then().statusCode(204);
    }

    private static void assertLockedOut(String path) {
        await().untilAsserted(
                        () -> assertThat(ann("right").get(path).asString()).contains("\"kind\":\"LOCKOUT\""));
    }

    @ParameterizedTest
    @CsvSource({
        "missing, 404",
        "valid?n=0, 400",
        "by-role, 403",
        "by-permission, 403",
        "broken, 500",
        "no-such-path, 404"
    })
    void noErrorLocksTheRightPasswordOut(String path, int status) {
        assertThat(statuses(6, i -> ann("right"), "/recipe/" + path)).containsOnly(status);
        assertNothingCounts();
    }

    @Test
    void openStreamsHoldNoTokenAndClosingThemCountsForNothing() throws IOException {
        List<Socket> streams = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            streams.add(send("/recipe/events", "right"));
            assertThat(streams.get(i).getInputStream().readNBytes(12))
                    .asString()
                    .endsWith("200");
        }
        assertNothingCounts();
        for (Socket stream : streams) {
            stream.close();
        }
        assertNothingCounts();
    }

    @ParameterizedTest
    @ValueSource(strings = {"download", "slow", "slow-uni", "slow-multi"})
    void leavingLocksNobodyOut(String path) throws Exception {
        for (int i = 0; i < 6; i++) {
            leaveDuring("/recipe/" + path);
        }
        assertNothingCounts();
    }

    @Test
    void theRightPasswordFromAClientThatLeavesAtOnceCountsForNothing() throws IOException {
        for (int i = 1; i <= 6; i++) {
            send("/recipe", "right").close();
            int checks = i;
            await().until(() -> Logins.CHECKS.get() == checks);
        }
        assertNothingCounts();
    }

    @Test
    void wrongPasswordsFromAClientThatLeavesAtOnceLockItOut() throws IOException {
        for (int i = 0; i < 5; i++) {
            send("/recipe", "wrong").close();
        }
        await().until(() -> Logins.CHECKS.get() == 5);
        assertLockedOut("/recipe");
    }

    @Test
    void theApplicationsOwn403CountsEvenAfterALogin() {
        assertThat(statuses(5, i -> ann("right"), "/recipe/own-check")).containsOnly(403);
        assertLockedOut("/recipe");
    }

    @Test
    void oneTimeCodesFromAClientThatLeavesAreJudgedByTheStatusThatTheyGet() throws Exception {
        for (int i = 0; i < 6; i++) {
            leaveDuring("/otp?code=right");
        }
        await().until(() -> limiter.policy("otp").key("ann").peekAndAwait().used() == 0);
        for (int i = 0; i < 5; i++) {
            leaveDuring("/otp?code=wrong");
        }
        assertLockedOut("/otp");
    }

    @Test
    void afterAuthenticationA500IsAFailure() {
        assertThat(statuses(5, i -> ann("right"), "/otp/broken")).containsOnly(500);
        assertLockedOut("/otp");
    }
}
