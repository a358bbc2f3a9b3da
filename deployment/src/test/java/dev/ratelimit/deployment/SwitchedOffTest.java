package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SwitchedOffTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            quarkus.rate-limit.enabled=false
            .default.per-key=blocked
            .default.paths=/*
            """);

    @Path("/")
    public static class Resource {
        @Inject
        RateLimiter limiter;

        @GET
        @RateLimited
        public void get() {
            limiter.currentPermit().settle(5);
        }
    }

    @Test
    void everythingIsAdmittedWithoutQuotaFields() {
        assertThat(Apps.statuses(3, "/")).containsOnly(204);
        assertThat(given().get("/").header("RateLimit-Policy")).isNull();
    }
}
