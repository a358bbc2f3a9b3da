package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AdminOnManagementTest extends AdminCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = app("""
            quarkus.management.enabled=true
            quarkus.management.host=127.0.0.1
            quarkus.management.test-port=9001
            """);

    @Override
    String root() {
        return "http://127.0.0.1:9001/q/rate-limit";
    }

    @Test
    void theMainPortHasNoRoutes() {
        as("olga", "right").get("/q/rate-limit/policies").then().statusCode(404);
    }
}
