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
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Each scene, played briefly, shows what docs/demo.md says. The stage checks the bounds. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ScenesIT {

    private static final Duration LENGTH = Duration.ofSeconds(2);

    private static Stage stage;
    private static Stage.Run fairUse;

    @BeforeAll
    static void open() throws Exception {
        stage = Stage.open(Example.in(Path.of("../example")), Path.of("target/test-nodes"));
        stage.warmUp(Scene.GLOBAL_LIMIT);
        fairUse = stage.prepare(Scene.FAIR_USE);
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
        Calls calls = play(Scene.SHARED_BUCKET);

        assertThat(calls.admitted()).isGreaterThan(100);
        assertThat(calls.of("A").refused() + calls.of("B").refused()).isPositive();
    }

    @Test
    void aBucketEachRefusesOnlyTheAttacker() throws Exception {
        Calls calls = play(Scene.BUCKET_EACH);

        assertThat(calls.of("attacker").admitted()).isGreaterThan(40);
        assertThat(calls.of("attacker").refused()).isPositive().isEqualTo(calls.refused());
    }

    @Test
    void rotatingAccountsEscapePerKeyLimits() throws Exception {
        assertThat(play(Scene.NEW_ACCOUNTS).admitted()).isEqualTo(400);
    }

    @Test
    void aGlobalLimitHoldsRotatingAccounts() throws Exception {
        Calls calls = play(Scene.GLOBAL_LIMIT);

        assertThat(calls.admitted()).isGreaterThan(100);
        assertThat(calls.of("attacker").refused()).isPositive();
    }

    @Test
    void aReserveKeepsTheUsersOutOfTheFlood() throws Exception {
        Calls calls = stage.play(Scene.RESERVE, Duration.ofSeconds(6)).calls();

        assertThat(calls.of("A").refused() + calls.of("B").refused()).isLessThan(3);
        assertThat(calls.of("attacker").refused()).isGreaterThan(400);
        // The rate for six seconds, and the burst less the reserve.
        assertThat(calls.admitted()).isGreaterThan((600 + 80) * 98 / 100);
    }

    @Test
    void agedAccountsGetPastAReserve() throws Exception {
        Calls calls = play(Scene.AGED_ACCOUNTS);

        assertThat(calls.of("A").refused() + calls.of("B").refused()).isPositive();
    }

    /** Last, so that its regulars have called during the other scenes. */
    @Test
    @Order(Integer.MAX_VALUE)
    void fairUseKeepsTheUsersOutOfAFloodOfAgedAccounts() throws Exception {
        Calls calls = stage.play(fairUse, Duration.ofSeconds(6)).calls();

        assertThat(calls.of("A").refused() + calls.of("B").refused())
                .as("of 300; a plain bucket refuses a third")
                .isLessThan(15);
        assertThat(calls.admitted()).isGreaterThan(600);
    }

    @Test
    void localSharesRefuseOnlyTheAttacker() throws Exception {
        Calls calls = stage.play(Scene.LOCAL_SHARES, Duration.ofSeconds(3)).calls();
        assertThat(calls.of("attacker").refused()).isPositive().isEqualTo(calls.refused());
        assertThat(stage.nodes()).allMatch(node -> node.log().contains("'reviews' uses local shares"));
    }

    /** The scene itself fails unless all of the attacker's later calls are blocked, and none of the users'. */
    @Test
    void anOperatorFindsTheFlooder() throws Exception {
        Stage.Run flood = stage.prepare(Scene.FLOOD);
        Calls calls = stage.play(flood, LENGTH).calls();
        Incident.blockFlooder(stage, flood, LENGTH);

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
        Calls calls = play(Scene.SHARED_QUEUE);

        assertThat(calls.admitted()).isGreaterThan(200);
        assertThat(calls.of("A").refused() + calls.of("B").refused()).isPositive();
        assertThat(calls.of("A").medianWait()).isGreaterThan(Duration.ofMillis(300));
    }

    @Test
    void aQueueEachDelaysAndDropsOnlyTheAttacker() throws Exception {
        Calls calls = play(Scene.QUEUE_EACH);

        assertThat(calls.of("attacker").refused()).isPositive().isEqualTo(calls.refused());
        assertThat(calls.of("attacker").medianWait())
                .isGreaterThan(Duration.ofMillis(800))
                .isGreaterThan(calls.of("A").medianWait().multipliedBy(2));
    }

    private static Calls play(Scene scene) throws Exception {
        return stage.play(scene, LENGTH).calls();
    }
}
