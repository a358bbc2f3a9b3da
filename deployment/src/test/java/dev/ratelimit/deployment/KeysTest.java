package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Apps.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Caller;
import dev.ratelimit.KeyResolver;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimited;
import dev.ratelimit.test.TestRateLimits;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.BeanParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.security.Principal;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An application with no security extension, which has its own user filter and its own mapper. */
class KeysTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .user.per-key=1/h
            .ip.per-key=3/h
            .ip.key=ip
            .header.per-key=1/h
            .header.key=header:X-Key
            .pair.per-key=1/h
            .pair.key=header:X-A, header:X-B
            .login.per-key=1/h
            .login.normalize-key=true
            .bean.per-key=1/h
            .bean.key=bean:tenant
            quarkus.rate-limit.trusted-proxies=127.0.0.1, 10.0.0.0/8
            quarkus.http.proxy.proxy-address-forwarding=true
            quarkus.http.limits.max-header-size=100K
            """);

    public static class Login {
        @QueryParam("name")
        public String username;
    }

    @Path("/")
    public static class Resource {
        @GET
        @Path("user")
        @RateLimited("user")
        public void user() {}

        @GET
        @Path("ip")
        @RateLimited("ip")
        public void ip() {}

        @GET
        @Path("header")
        @RateLimited("header")
        public void header() {}

        @GET
        @Path("pair")
        @RateLimited("pair")
        public void pair() {}

        @GET
        @Path("login")
        @RateLimited(value = "login", keyFrom = "login.username")
        public void login(@BeanParam Login login) {}

        @GET
        @Path("bean")
        @RateLimited("bean")
        public void bean() {}
    }

    @ApplicationScoped
    @io.smallrye.common.annotation.Identifier("tenant")
    public static class Tenants implements KeyResolver {
        @Inject
        RoutingContext request;

        @Override
        public Uni<String> key(Caller caller) {
            String tenant = request.request().getParam("tenant");
            return switch (tenant) {
                case "hangs" -> Uni.createFrom().nothing();
                case "throws" -> throw new IllegalStateException("no database");
                default -> Uni.createFrom().item(tenant).onItem().delayIt().by(Duration.ofMillis(5));
            };
        }
    }

    @Provider
    public static class UserFilter implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            String name = request.getHeaderString("X-User");
            if (name != null) {
                request.setSecurityContext(new Named(name));
            }
        }
    }

    public record Named(String name) implements SecurityContext {
        @Override
        public Principal getUserPrincipal() {
            return () -> name;
        }

        @Override
        public boolean isUserInRole(String role) {
            return false;
        }

        @Override
        public boolean isSecure() {
            return false;
        }

        @Override
        public String getAuthenticationScheme() {
            return "test";
        }
    }

    @Provider
    public static class OwnMapper implements ExceptionMapper<RateLimitExceededException> {
        @Override
        public jakarta.ws.rs.core.Response toResponse(RateLimitExceededException refused) {
            return jakarta.ws.rs.core.Response.status(429)
                    .header("Retry-After", refused.refusal().policy().equals("ip") ? "7" : null)
                    .entity("slow down, " + refused.refusal().caller())
                    .build();
        }
    }

    @Inject
    TestRateLimits limits;

    @BeforeEach
    void reset() {
        limits.resetAll();
    }

    private static RequestSpecification from(String forwarded) {
        return given().header("X-Forwarded-For", forwarded);
    }

    private static List<Integer> withHeader(String path, String header, String... values) {
        return statuses(values.length, i -> given().header(header, values[i]), path);
    }

    private static List<Integer> withParameter(String path, String name, String... values) {
        return statuses(values.length, i -> given().queryParam(name, values[i]), path);
    }

    @Test
    void aUserSetByTheApplicationsFilterIsTheKey() {
        assertThat(withHeader("/user", "X-User", "ann", "bob", "ann"))
                .as("Quarkus hook UserSettingFilters: the check must wait for a filter that sets the user")
                .containsExactly(204, 204, 429);
    }

    @Test
    void aUserNamedLikeAnAddressIsNotThatAddress() {
        assertThat(withHeader("/user", "X-User", "127.0.0.1")).containsExactly(204);
        assertThat(statuses(2, "/user")).containsExactly(204, 429);
    }

    @Test
    void theApplicationsMapperReplacesTheBodyAndKeepsTheFields() {
        given().header("X-User", "ann").get("/user");
        Response refused = given().header("X-User", "ann").get("/user");
        assertThat(refused.asString()).isEqualTo("slow down, ann");
        assertThat(refused.header("Retry-After")).isNotNull();
        assertThat(refused.header("RateLimit")).startsWith("\"user\";r=0");

        statuses(3, "/ip");
        assertThat(given().get("/ip").headers().getValues("Retry-After")).containsExactly("7");
    }

    @Test
    void whatTheClientWritesLeftOfTheProxysEntryIsIgnored() {
        assertThat(statuses(5, i -> from("198.51.100." + i + ", 203.0.113.7, 10.1.1.1"), "/ip"))
                .containsExactly(204, 204, 204, 429, 429);
        assertThat(from("203.0.113.8").get("/ip").statusCode()).isEqualTo(204);
    }

    @Test
    void portsAndOneIpv6PrefixAreOneCaller() {
        assertThat(statuses(4, i -> from("203.0.113.7:5000" + i), "/ip")).containsExactly(204, 204, 204, 429);
        assertThat(statuses(100, i -> from("[2001:db8::" + i + ":1]"), "/ip"))
                .filteredOn(status -> status == 204)
                .hasSize(3);
        assertThat(from("[2001:db8:0:1::1]").get("/ip").statusCode()).isEqualTo(204);
    }

    @Test
    void anEntryThatIsNoAddressCountsAsTheProxy() {
        assertThat(withHeader("/ip", "X-Forwarded-For", "unknown", "host.invalid", "x".repeat(60_000), "1.2.3.4.5"))
                .containsExactly(204, 204, 204, 429);
    }

    @Test
    void aHeaderOfAnyLengthIsAKeyAndAMissingOneIsTheAddress() {
        String huge = "k".repeat(64_000);
        assertThat(withHeader("/header", "X-Key", huge + "a", huge + "b", huge + "a"))
                .containsExactly(204, 204, 429);
        assertThat(statuses(1, "/header")).containsExactly(204);
        assertThat(withHeader("/header", "X-Key", "")).containsExactly(429);
    }

    @Test
    void thePartsOfAKeyDoNotRunTogether() {
        List<List<String>> pairs = List.of(List.of("ab", "c"), List.of("a", "bc"), List.of("ab", "c"));
        assertThat(statuses(
                        3,
                        i -> given().header("X-A", pairs.get(i).get(0))
                                .header("X-B", pairs.get(i).get(1)),
                        "/pair"))
                .containsExactly(204, 204, 429);
    }

    @Test
    void spellingsOfOneLoginNameShareABucket() {
        assertThat(withParameter("/login", "name", "Strauß", " STRAUSS ", "ｓｔｒａｕｓｓ", "other"))
                .containsExactly(204, 429, 429, 204);
        assertThat(statuses(2, "/login")).containsExactly(204, 429);
    }

    @Test
    void aBeanSuppliesTheKeyAndOneThatFailsMeansTheAddress() {
        assertThat(withParameter("/bean", "tenant", "a", "b", "a", "throws", "hangs"))
                .containsExactly(204, 204, 429, 204, 429);
    }
}
