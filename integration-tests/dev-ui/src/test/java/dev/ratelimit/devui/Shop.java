package dev.ratelimit.devui;

import static io.restassured.RestAssured.given;

import dev.ratelimit.RateLimiter;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import java.util.stream.IntStream;
import org.jboss.shrinkwrap.api.asset.StringAsset;

/** An application with an operator, olga, in which a request names its policy and its caller. */
@Path("/")
public class Shop {

    @Inject
    RateLimiter limiter;

    @GET
    @Path("call/{policy}")
    public void call(@PathParam("policy") String policy, @QueryParam("key") List<String> key) {
        limiter.policy(policy).key(key.toArray(String[]::new)).acquireAndAwait();
    }

    @GET
    @Path("login.html")
    @Produces("text/html")
    public String login() {
        return "<form method=post action=j_security_check><input name=j_username><input name=j_password><button>Log in</button></form>";
    }

    static QuarkusUnitTest with(String properties) {
        return new QuarkusUnitTest()
                .withApplicationRoot(jar -> jar.addClasses(Shop.class, Browser.class)
                        .addAsResource(new StringAsset("""
                quarkus.security.users.embedded.enabled=true
                quarkus.security.users.embedded.plain-text=true
                quarkus.security.users.embedded.users.olga=secret
                quarkus.security.users.embedded.roles.olga=ops
                quarkus.rate-limit.admin.role=ops
                quarkus.rate-limit.policies.api.key=user
                quarkus.rate-limit.policies.api.per-key=20/h, 1000 per calendar month
                quarkus.rate-limit.policies.api.plans.pro=900/h
                """ + properties), "application.properties"));
    }

    /** Returns the status of the last call. */
    static int calls(int times, String policy, String... key) {
        return IntStream.range(0, times)
                .map(i -> given().queryParam("key", (Object[]) key)
                        .get("/call/" + policy)
                        .statusCode())
                .reduce(0, (earlier, later) -> later);
    }
}
