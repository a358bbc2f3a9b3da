package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;

import io.quarkus.test.QuarkusUnitTest;
import io.quarkus.vertx.http.security.HttpSecurity;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The only way to log in is set up in code. */
class AdminWithObserverTest {

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.withLogins("""
            quarkus.rate-limit.admin.role=olga
            .api.global=1/s
            """);

    @Singleton
    public static class Security {
        void configure(@Observes HttpSecurity security) {
            security.basic();
        }
    }

    @Test
    void theOperatorCanLogIn() {
        given().get("/q/rate-limit/policies").then().statusCode(401);
        given().auth()
                .preemptive()
                .basic("olga", "right")
                .get("/q/rate-limit/policies")
                .then()
                .statusCode(200);
    }
}
