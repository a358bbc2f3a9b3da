package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Calls;
import io.restassured.response.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A refusal costs nothing, also when a call's buckets are on different nodes. */
@ExtendWith(SharedNodes.class)
class ChargingIT {

    @Test
    void aFloodRefusedByItsOwnBucketTakesNothingFromTheGlobalOne(Nodes nodes) {
        String flooder = Nodes.newUser();

        Calls flood = nodes.load().atOnce(20, turn -> nodes.request(turn, flooder, "/flooded"));

        assertThat(flood.admitted()).isOne();
        assertThat(flood.refused()).isEqualTo(19);
        for (int turn = 0; turn < 9; turn++) {
            nodes.at(turn, Nodes.newUser()).get("/flooded").then().statusCode(200);
        }
        nodes.at(0, Nodes.newUser()).get("/flooded").then().statusCode(429);
    }

    @Test
    void aCallerRefusedByTheGlobalBucketKeepsItsOwnToken(Nodes nodes) throws InterruptedException {
        Calls rush = nodes.load().atOnce(12, turn -> nodes.request(turn, Nodes.newUser(), "/scarce"));
        String loser = rush.all().stream()
                .filter(call -> call.refused())
                .findFirst()
                .orElseThrow()
                .request()
                .caller();

        // The global bucket refills in a second, and the caller's own would take an hour.
        Thread.sleep(1100);

        nodes.at(1, loser).get("/scarce").then().statusCode(200);
        Response spent = nodes.at(2, loser).get("/scarce");
        spent.then().statusCode(429);
        assertThat(Integer.parseInt(spent.header("Retry-After"))).isGreaterThan(3500);
    }

    @Test
    void aCallRefusedByOnePolicyIsNotChargedToTheOther(Nodes nodes) throws InterruptedException {
        String user = Nodes.newUser();
        nodes.at(0, user).get("/three-and-once").then().statusCode(200);
        for (int node = 0; node < Nodes.COUNT; node++) {
            nodes.at(node, user).get("/three-and-once").then().statusCode(429);
        }

        // Tokens that were given back are seen everywhere within a second.
        Thread.sleep(1000);

        Calls rest = nodes.load().inTurn(6, turn -> nodes.request(turn, user, "/three"));
        assertThat(rest.admitted()).isEqualTo(2);
        assertThat(rest.refused()).isEqualTo(4);
    }
}
