package dev.ratelimit.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.restassured.response.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What code does to a bucket of {@code 100/d} on one node holds on the others. */
@ExtendWith(SharedNodes.class)
class CodeIT {

    private static final int SECONDS_PER_TOKEN = 864;

    private final String user = Nodes.newUser();

    @Test
    void settlingAboveTheEstimateLeavesDebtEverywhere(Nodes nodes) throws InterruptedException {
        nodes.at(0, user).post("/code/spend/60/175").then().statusCode(204);
        letItSpread();

        for (int node = 0; node < Nodes.COUNT; node++) {
            assertThat(nodes.at(node, user).get("/code/used").asString()).isEqualTo("175");
            assertRefusedFor(76 * SECONDS_PER_TOKEN, nodes.at(node, user).post("/code/spend/1/1"));
        }
    }

    @Test
    void settlingBelowTheEstimateFreesTokensEverywhere(Nodes nodes) throws InterruptedException {
        nodes.at(0, user).post("/code/spend/100/40").then().statusCode(204);
        letItSpread();

        nodes.at(1, user).post("/code/spend/60/60").then().statusCode(204);
        nodes.at(2, user).post("/code/spend/1/1").then().statusCode(429);
    }

    @Test
    void aResetReachesNodesThatRememberARefusal(Nodes nodes) throws InterruptedException {
        nodes.at(0, user).post("/code/spend/100/100").then().statusCode(204);
        for (int node = 0; node < Nodes.COUNT; node++) {
            nodes.at(node, user).post("/code/spend/1/1").then().statusCode(429);
        }

        nodes.at(0, user).post("/code/reset").then().statusCode(204);
        letItSpread();

        for (int node = 0; node < Nodes.COUNT; node++) {
            nodes.at(node, user).post("/code/spend/1/1").then().statusCode(204);
        }
    }

    @Test
    void aPauseHoldsEverywhereUntilAnotherNodeResets(Nodes nodes) throws InterruptedException {
        nodes.at(0, user).post("/code/pause/600").then().statusCode(204);
        for (int node = 0; node < Nodes.COUNT; node++) {
            assertRefusedFor(600, nodes.at(node, user).post("/code/spend/1/1"));
        }

        nodes.at(1, user).post("/code/reset").then().statusCode(204);
        letItSpread();

        nodes.at(2, user).post("/code/spend/1/1").then().statusCode(204);
    }

    /** The promise is a second. */
    private static void letItSpread() throws InterruptedException {
        Thread.sleep(1000);
    }

    private static void assertRefusedFor(int seconds, Response response) {
        assertThat(response.statusCode()).isEqualTo(429);
        assertThat(Integer.parseInt(response.header("Retry-After"))).isBetween(seconds - 60, seconds + 1);
    }
}
