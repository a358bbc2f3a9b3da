package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import io.quarkus.test.QuarkusUnitTest;
import io.restassured.specification.RequestSpecification;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node that is alone, and expects two others. */
class AdminWithoutStoreTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.withLogins("""
            .api.paths=/api
            .api.per-key=3/h
            quarkus.rate-limit.admin.role=olga
            quarkus.rate-limit.cluster.members=127.0.0.1
            quarkus.rate-limit.cluster.bind-address=127.0.0.1
            quarkus.rate-limit.cluster.port=%d
            quarkus.rate-limit.cluster.expected-nodes=3
            quarkus.http.auth.basic=true
            """.formatted(Apps.freePort()));

    private static RequestSpecification asOperator() {
        return given().auth().preemptive().basic("olga", "right");
    }

    @Test
    void aChangeGets503AndChangesNothing() {
        asOperator()
                .body("{\"per-key\":\"1/h\"}")
                .patch("/q/rate-limit/policies/api")
                .then()
                .statusCode(503)
                .body("detail", containsString("store is unavailable"));

        asOperator()
                .get("/q/rate-limit/status")
                .then()
                .body("store.state", equalTo("failing"))
                .body("policies[0].per-key", equalTo("3/h"));
    }
}
