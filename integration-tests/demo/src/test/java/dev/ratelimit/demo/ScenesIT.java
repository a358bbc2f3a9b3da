package dev.ratelimit.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Request;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each scene, played briefly, shows what its lesson says. */
class ScenesIT {

    private static final Duration LENGTH = Duration.ofSeconds(2);

    private static Stage stage;

    @BeforeAll
    static void open() throws Exception {
        stage = Stage.open(Example.in(Path.of("../example")), Path.of("target/test-nodes"), System.out);
        stage.warmUp(new GlobalCeiling());
    }

    @AfterAll
    static void close() {
        if (stage != null) {
            stage.close();
            assertThat(stage.nodes()).noneMatch(node -> node.isAlive());
        }
    }

    @Test
    void aSharedBucketRefusesTheUsersToo() throws Exception {
        Calls calls = play(new SharedBucket());

        assertThat(calls.admitted()).isGreaterThan(100);
        assertThat(calls.of("A").refused() + calls.of("B").refused()).isPositive();
    }

    @Test
    void aBucketEachRefusesOnlyTheAttacker() throws Exception {
        Calls calls = play(new BucketEach());

        assertThat(calls.of("attacker").admitted()).isGreaterThan(40);
        assertThat(calls.of("attacker").refused()).isPositive().isEqualTo(calls.refused());
    }

    @Test
    void rotatingAccountsEscapePerKeyLimits() throws Exception {
        assertThat(play(new RotatingAccounts()).admitted()).isEqualTo(400);
    }

    @Test
    void aGlobalLimitHoldsRotatingAccounts() throws Exception {
        Calls calls = play(new GlobalCeiling());

        assertThat(calls.admitted()).isGreaterThan(100);
        assertThat(calls.of("attacker").refused()).isPositive();
    }

    @Test
    void aReserveKeepsTheUsersOutOfTheFlood() throws Exception {
        Result result = stage.play(new Reserved(), Duration.ofSeconds(6));
        Calls calls = result.total().calls();

        assertThat(result.withinBounds()).as("within the bounds").isTrue();
        assertThat(calls.of("A").refused() + calls.of("B").refused()).isLessThan(3);
        assertThat(calls.of("attacker").refused()).isGreaterThan(400);
        // The rate for six seconds, and the burst less the reserve.
        assertThat(calls.admitted()).isGreaterThan((600 + 80) * 98 / 100);
    }

    @Test
    void agedAccountsGetPastAReserve() throws Exception {
        Calls calls = play(new AgedAccounts());

        assertThat(calls.of("A").refused() + calls.of("B").refused()).isPositive();
    }

    @Test
    void fairUseKeepsTheUsersOutOfAFloodOfAgedAccounts() throws Exception {
        Result result = stage.play(new WithFairUse(), Duration.ofSeconds(6));
        Calls calls = result.total().calls();

        assertThat(result.withinBounds()).as("within the bounds").isTrue();
        assertThat(calls.of("A").refused() + calls.of("B").refused())
                .as("of 300; a plain bucket refuses a third")
                .isLessThan(15);
        assertThat(calls.admitted()).isGreaterThan(600);
    }

    @Test
    void localSharesRefuseOnlyTheAttacker() throws Exception {
        Result result = stage.play(new WithLocalShares(), Duration.ofSeconds(3));
        Calls calls = result.total().calls();
        assertThat(result.withinBounds()).as("within the bounds").isTrue();
        assertThat(calls.of("attacker").refused()).isPositive().isEqualTo(calls.refused());
        assertThat(stage.nodes()).allMatch(node -> node.log().contains("'reviews' uses local shares"));
    }

    /** The scene itself fails unless all of the attacker's later calls are blocked, and none of the users'. */
    @Test
    void anOperatorFindsTheFlooder() throws Exception {
        Calls calls = play(new BlockedFlooder());

        assertThat(stage.admin()
                        .top(stage.nodes().get(2), "returns")
                        .getJsonObject(0)
                        .getLong("refused"))
                .isGreaterThan(calls.refused());
        assertThat(stage.nodes()).allMatch(node -> node.log().contains("to 'blocked' by \"operator\""));
    }

    @Test
    void theMeterShowsHowFullItIs() {
        try (Load load = new Load()) {
            Calls calls = load.inTurn(
                    3,
                    turn -> new Request(
                            "shop",
                            stage.nodes().get(turn).uri("/inventory?pages=10"),
                            Map.of(Stage.KEY_HEADER, "meter")));

            // Two tokens leak each second, between the calls too.
            assertThat(calls.all().get(2).body()).matches("Meter: (2[0-9]|30)/40\n");
        }
    }

    @Test
    void aSharedQueueDelaysAndDropsTheUsersToo() throws Exception {
        Calls calls = play(new SharedQueue());

        assertThat(calls.admitted()).isGreaterThan(200);
        assertThat(calls.of("A").refused() + calls.of("B").refused()).isPositive();
        assertThat(calls.of("A").medianWait()).isGreaterThan(Duration.ofMillis(300));
    }

    @Test
    void aQueueEachDelaysAndDropsOnlyTheAttacker() throws Exception {
        Calls calls = play(new QueueEach());

        assertThat(calls.of("attacker").refused()).isPositive().isEqualTo(calls.refused());
        assertThat(calls.of("attacker").medianWait())
                .isGreaterThan(Duration.ofMillis(800))
                .isGreaterThan(calls.of("A").medianWait().multipliedBy(2));
    }

    private static Calls play(Scene scene) throws Exception {
        Result result = stage.play(scene, LENGTH);
        assertThat(result.withinBounds()).as("within the bounds").isTrue();
        return result.total().calls();
    }
}
