package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.startsWith;

import dev.ratelimit.harness.Calls;
import io.restassured.response.Response;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A caller has one bucket, whichever node it calls. */
@ExtendWith(SharedNodes.class)
class PerKeyIT {

    private final String user = Nodes.newUser();

    @Test
    void aCallerOverItsLimitIsRefusedByEveryNodeAndOthersAreNot(Nodes nodes) {
        for (int node = 0; node < Nodes.COUNT; node++) {
            nodes.at(node, user)
                    .get("/three")
                    .then()
                    .statusCode(200)
                    .header("RateLimit", startsWith("\"three\";r=" + (2 - node) + ";"));
        }

        String other = Nodes.newUser();
        for (int node = 0; node < Nodes.COUNT; node++) {
            Response refusal = nodes.at(node, user).get("/three");
            refusal.then()
                    .statusCode(429)
                    .contentType("application/problem+json")
                    .header("RateLimit", startsWith("\"three\";r=0;"))
                    .body("policy", equalTo("three"));
            assertThat(refusal.headers().getValues("Retry-After")).hasSize(1);
            assertThat(Integer.parseInt(refusal.header("Retry-After"))).isBetween(1140, 1200);
            nodes.at(node, other).get("/three").then().statusCode(200);
        }
    }

    @RepeatedTest(5)
    void parallelCallsOnANewKeyGetExactlyTheLimit(Nodes nodes) {
        Calls calls = nodes.load().atOnce(300, turn -> nodes.request(turn, user, "/fifty"));

        assertThat(calls.failures()).isEmpty();
        assertThat(calls.admitted()).isEqualTo(50);
    }

    @Test
    void anEventStreamOverItsLimitGetsARealRefusal(Nodes nodes) {
        nodes.at(0, user)
                .accept("text/event-stream")
                .get("/events")
                .then()
                .statusCode(200)
                .body(equalTo("data:first\n\ndata:second\n\n"));

        for (int node = 0; node < Nodes.COUNT; node++) {
            nodes.at(node, user)
                    .accept("text/event-stream")
                    .get("/events")
                    .then()
                    .statusCode(429)
                    .contentType("application/problem+json");
        }
    }
}
