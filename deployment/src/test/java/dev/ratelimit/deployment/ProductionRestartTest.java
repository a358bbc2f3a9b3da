package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusProdModeTest;
import io.restassured.RestAssured;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A packaged application with no setting for the store. It runs in a temporary folder. */
class ProductionRestartTest {
    private static final int PORT = Apps.freePort();

    @RegisterExtension
    static final QuarkusProdModeTest APP = new QuarkusProdModeTest()
            .withApplicationRoot(jar -> jar.addClass(Resource.class))
            .overrideConfigKey("quarkus.rate-limit.policies.api.per-key", "2/h")
            .setRuntimeProperties(Map.of("quarkus.http.host", "127.0.0.1", "quarkus.http.port", "" + PORT))
            .setRun(true);

    @Path("/")
    public static class Resource {
        /** The only reason for a folder. */
        @Inject
        RateLimitAdmin admin;

        @GET
        @RateLimited("api")
        public void call() {}
    }

    private static int call() {
        return RestAssured.get("http://127.0.0.1:" + PORT).statusCode();
    }

    @Test
    void countsSurviveARestart() {
        assertThat(call()).isEqualTo(204);

        APP.stop();
        APP.start();

        assertThat(call()).isEqualTo(204);
        assertThat(call()).isEqualTo(429);
    }
}
