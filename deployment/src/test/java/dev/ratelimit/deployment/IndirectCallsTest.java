package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimited;
import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.quarkus.vertx.http.runtime.security.HttpCredentialTransport;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.OPTIONS;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.WebApplicationException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Ways round a limit that must not work: through another endpoint's method, or in a preflight. */
class IndirectCallsTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.withLogins("""
            .slot.per-key=1 concurrent
            .name.per-key=2/h
            .name.count=failures
            .keys.paths=/keyed
            .keys.per-key=2/h
            .keys.count=failures
            """);

    static final CompletableFuture<Boolean> DONE = new CompletableFuture<>();
    static final Semaphore RUNNING = new Semaphore(0);
    static final Semaphore LEFT = new Semaphore(0);

    @Path("/inner")
    public static class Inner {
        @GET
        @Path("slot")
        @RateLimited("slot")
        public void slot(@QueryParam("wait") boolean waits) {
            if (waits) {
                RUNNING.release();
                DONE.join();
            }
        }

        @GET
        @Path("login")
        @RateLimited(value = "name", keyFrom = "name")
        public void login(@QueryParam("name") String name) {
            if (!name.startsWith("right")) {
                throw new WebApplicationException(name.equals("unknown") ? 404 : 401);
            }
        }
    }

    @Path("/outer")
    public static class Outer {
        @Inject
        Inner inner;

        @GET
        @Path("slot")
        public void slot(RoutingContext routing) {
            routing.request().connection().closeHandler(closed -> LEFT.release());
            inner.slot(true);
        }

        @GET
        @Path("form")
        public String form(@QueryParam("name") List<String> names) {
            try {
                names.forEach(inner::login);
                return "Welcome";
            } catch (WebApplicationException e) {
                return "Try again";
            }
        }

        @GET
        @Path("plain")
        public void plain(@QueryParam("name") String name) {
            inner.login(name);
        }
    }

    @Path("/keyed")
    public static class Keyed {
        @OPTIONS
        public void preflight() {}
    }

    @ApplicationScoped
    public static class ApiKeys implements HttpAuthenticationMechanism {
        @Override
        public Uni<SecurityIdentity> authenticate(RoutingContext routing, IdentityProviderManager identities) {
            return routing.request().headers().contains("X-Api-Key")
                    ? Uni.createFrom().failure(new AuthenticationFailedException())
                    : Uni.createFrom().nullItem();
        }

        @Override
        public Uni<ChallengeData> getChallenge(RoutingContext routing) {
            return Uni.createFrom().item(new ChallengeData(401, "X-Challenge", "key"));
        }

        @Override
        public Uni<HttpCredentialTransport> getCredentialTransport(RoutingContext routing) {
            return Uni.createFrom()
                    .item(new HttpCredentialTransport(HttpCredentialTransport.Type.OTHER_HEADER, "X-Api-Key"));
        }
    }

    @Test
    void aNestedEndpointKeepsItsSlotWhileItRunsThoughTheClientHasLeft() throws Exception {
        try {
            Socket client = Apps.send("GET /outer/slot HTTP/1.1");
            assertThat(RUNNING.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
            client.close();
            assertThat(LEFT.tryAcquire(30, TimeUnit.SECONDS)).isTrue();

            assertThat(statuses(2, "/inner/slot")).containsOnly(429);
        } finally {
            DONE.complete(true);
        }
        await().until(() -> given().get("/inner/slot").statusCode() == 204);
    }

    @Test
    void aNestedLoginsExceptionCountsIfItIsCaughtAndOtherwiseByItsStatus() {
        assertThat(statuses(3, "/outer/form?name=ann")).containsExactly(200, 200, 429);
        assertThat(statuses(3, "/outer/form?name=right")).containsOnly(200);
        assertThat(statuses(3, "/outer/plain?name=unknown")).containsOnly(404);
    }

    @Test
    void payingForOneNameCoversNoOther() {
        assertThat(statuses(3, "/outer/form?name=right-too&name=bob")).containsExactly(200, 200, 429);
    }

    @Test
    void aWrongKeyCountsEvenInAPreflight() {
        assertThat(preflights(Map.of())).containsOnly(204);
        assertThat(preflights(Map.of("X-Api-Key", "guess"))).containsExactly(401, 401, 429);
        assertThat(preflights(Map.of())).containsOnly(204);
    }

    private static List<Integer> preflights(Map<String, String> more) {
        return Stream.generate(() -> given().headers(more)
                        .headers("Origin", "http://localhost", "Access-Control-Request-Method", "GET")
                        .options("/keyed")
                        .statusCode())
                .limit(3)
                .toList();
    }
}
