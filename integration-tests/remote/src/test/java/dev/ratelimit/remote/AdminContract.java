package dev.ratelimit.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.RateLimitChange;
import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.runtime.config.LimitSyntax;
import dev.ratelimit.runtime.engine.Engine;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** What administration must do on every shared store. Each test starts with three nodes and no change in force. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class AdminContract {
    static final Map<String, String> SETTINGS = Map.of(
            "admin.role",
            "ops",
            "policies.fifty.key",
            "user",
            "policies.login.key",
            "user, ip",
            "policies.login.per-key",
            "1/h",
            "policies.login.lockout",
            "3h",
            "policies.fair.global",
            "1000/s",
            "policies.fair.fair",
            "true",
            "policies.shared.per-key",
            "1000/m",
            "policies.shared.local-shares",
            "true");

    final Nodes nodes = new Nodes();
    String caller;

    abstract Engine addNode(Map<String, String> properties) throws IOException;

    @BeforeEach
    void start() throws IOException {
        while (nodes.all().size() < 3) {
            addNode(SETTINGS);
        }
        awaitWhole();
        nodes.all().forEach(node -> node.administration().undoAll("the test"));
        onEveryNode(admin -> assertThat(admin.changes()).isEmpty());
        caller = UUID.randomUUID().toString();
    }

    @AfterAll
    void stop() throws IOException {
        nodes.close();
    }

    /** Not administration, but it needs the same joining node. It comes last, because it moves the nodes' time ahead of a server's. */
    @Test
    @Order(Integer.MAX_VALUE)
    void aStartingNodeKnowsTheRegularsOfFairUse() throws IOException {
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            nodes.advance(Duration.ofSeconds(3));
            return knowsARegular(0, "regular");
        });

        Engine newcomer = addNode(SETTINGS);

        await().atMost(Duration.ofSeconds(30))
                .until(() -> knowsARegular(3, UUID.randomUUID().toString()));
        nodes.stop(newcomer);
    }

    /** Only a node that has calls tells what it knows. */
    private boolean knowsARegular(int node, String key) {
        nodes.at(node).policy("fair").key(key).acquireAndAwait();
        return nodes.all().get(node).limiter().fair().encodeRegulars().length > 40;
    }

    void awaitWhole() {
        await().atMost(Duration.ofMinutes(1))
                .until(() -> nodes.all().stream()
                        .allMatch(node ->
                                node.storage().status().nodes() == nodes.all().size()));
    }

    /** Reading the changes asks no other node, so this shows that they arrive by themselves. */
    void onEveryNode(Consumer<RateLimitAdmin> check) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> IntStream.range(0, nodes.all().size())
                        .mapToObj(nodes::admin)
                        .forEach(check));
    }

    void awaitChanges(String... values) {
        onEveryNode(admin ->
                assertThat(admin.changes()).map(RateLimitChange::newValue).containsExactlyInAnyOrder(values));
    }

    long passing(int calls, String policy, String key) {
        return IntStream.range(0, calls)
                .filter(turn -> catchThrowableOfType(
                                RateLimitExceededException.class,
                                nodes.at(turn).policy(policy).key(key)::acquireAndAwait)
                        == null)
                .count();
    }

    @Test
    void aChangeAppliesOnEveryNodeUntilItIsUndoneOnAnother() {
        assertThat(nodes.admin(0).change("fifty", Map.of("per-key", "5/d"), null))
                .isEmpty();
        awaitChanges("5/d");
        assertThat(passing(20, "fifty", caller)).isEqualTo(5);

        nodes.admin(1).undo("fifty");
        awaitChanges();
        assertThat(passing(60, "fifty", caller)).isEqualTo(45);
    }

    @Test
    void aFlooderIsFoundAcrossNodesAndBlockedForAWhile() {
        passing(600, "fifty", caller);
        await().untilAsserted(() -> assertThat(nodes.admin(1).top("fifty").get(0))
                .extracting(
                        RateLimitAdmin.BusyCaller::caller,
                        RateLimitAdmin.BusyCaller::calls,
                        RateLimitAdmin.BusyCaller::refused)
                .containsExactly(caller, 600L, 550L));
        RateLimitAdmin.CallerControl flooder =
                nodes.admin(2).byId("fifty", nodes.admin(1).top("fifty").get(0).id());

        flooder.limit("blocked", Duration.ofMinutes(5));
        flooder.reset();
        awaitChanges("blocked");
        assertThat(passing(6, "fifty", caller)).isZero();
        assertThat(passing(6, "fifty", "not " + caller)).isEqualTo(6);

        nodes.advance(Duration.ofMinutes(5));
        awaitChanges();
        assertThat(passing(60, "fifty", caller)).isEqualTo(50);
    }

    @Test
    void oneRequestEndsANamesLockoutsAtEveryAddress() {
        List<List<String>> keys = List.of(
                List.of(caller, "192.0.2.1"),
                List.of(caller, "192.0.2.2"),
                List.of(caller, "192.0.2.3"),
                List.of(caller + "x", "192.0.2.1"));
        for (int turn = 0; turn < 8; turn++) {
            RateLimiter.Call login =
                    nodes.at(turn).policy("login").key(keys.get(turn / 2).toArray(String[]::new));
            assertThat(catchThrowableOfType(RateLimitExceededException.class, login::acquireAndAwait) != null)
                    .isEqualTo(turn % 2 == 1);
        }
        assertThat(nodes.admin(0).lockouts("login")).hasSize(4);

        assertThat(nodes.admin(1).endLockouts("login", caller)).hasSize(3);
        assertThat(nodes.admin(2).lockouts("login"))
                .map(RateLimitAdmin.LockedOutCaller::caller)
                .singleElement()
                .asString()
                .contains(caller + "x");
    }

    @Test
    void everyNodeGoesBackToALastingLimitWhenABlockIsUndone() {
        nodes.admin(0).byKey("fifty", caller).limit("2/d", null);
        awaitChanges("2/d");
        nodes.admin(1).byKey("fifty", caller).limit("blocked", Duration.ofHours(1));
        awaitChanges("2/d", "blocked");
        nodes.admin(2).undoChange(nodes.admin(2).changes().get(1).id());
        awaitChanges("2/d");

        assertThat(passing(6, "fifty", caller)).isEqualTo(2);
    }

    @Test
    void anyAddressOfAnIpv6CallerEndsItsLockout() {
        RateLimiter.Call login = nodes.at(0).policy("login").key(caller, "2001:db8::1");
        login.acquireAndAwait();
        assertThat(catchThrowableOfType(RateLimitExceededException.class, login::acquireAndAwait))
                .isNotNull();

        assertThat(nodes.admin(1).endLockouts("login", caller, "2001:db8::2")).hasSize(1);
    }

    @Test
    void aBlockedCallersQuotaCanBeReadAndAddedTo() {
        RateLimiter.Call customer = nodes.at(0).policy("sold").key(caller);
        customer.cost(7).acquireAndAwait();
        nodes.admin(1).byKey("sold", caller).limit("blocked", null);
        awaitChanges("blocked");

        customer.grantAndAwait(10, "order-7");

        assertThat(customer.peekAllAndAwait().limits())
                .map(limit -> List.<Object>of(limit.limit(), limit.used(), limit.granted()))
                .containsExactly(List.of("blocked", 0L, 0L), List.of("100 per calendar month overage 5", 7L, 10L));
    }

    @Test
    void ofTwoLastingChangesToOneLineEachIsUndoneByItself() {
        nodes.admin(0).change("monthly", Map.of("per-key", "2 per calendar month"), null);
        nodes.admin(0).change("monthly", Map.of("per-key", "9/h"), null);
        awaitChanges("2 per calendar month", "9/h");
        assertThat(nodes.all().get(1).policies().get("monthly").perKey())
                .isEqualTo(LimitSyntax.parse("9/h, 2 per calendar month"));

        nodes.admin(2).undoChange(nodes.admin(2).changes().get(1).id());

        awaitChanges("2 per calendar month");
        assertThat(passing(6, "monthly", caller)).isEqualTo(2);
    }

    @Test
    void aPlanCanBeChanged() {
        nodes.admin(0).change("monthly", Map.of("plans.gold", "3/h"), null);
        awaitChanges("3/h");

        assertThat(nodes.at(1)
                        .policy("monthly")
                        .key(caller)
                        .plan("gold")
                        .peekAndAwait()
                        .available())
                .isEqualTo(3);
    }

    @Test
    void aChangeToAPropertyOfALaterReleaseIsKeptByANodeThatStarts() throws IOException {
        nodes.all().get(0).administration().set("fifty", "colour", "red", "a later release");

        Engine added = addNode(SETTINGS);

        awaitChanges("red");
        assertThat(passing(60, "fifty", caller)).isEqualTo(50);
        nodes.stop(added);
    }

    @Test
    void twoOperatorsAtOnceLeaveAllNodesAgreeing() {
        for (int round = 1; round <= 10; round++) {
            List<String> limits = List.of(round + "/d", round + "/h");
            Stream.of(0, 1)
                    .map(node -> CompletableFuture.runAsync(
                            () -> nodes.admin(node).change("fifty", Map.of("per-key", limits.get(node)), null),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);

            onEveryNode(admin -> assertThat(admin.changes())
                    .map(RateLimitChange::newValue)
                    .hasSize(1)
                    .isSubsetOf(limits)
                    .containsExactly(nodes.admin(0).changes().get(0).newValue()));
        }
    }

    @Test
    void changesSurviveARollingRestartAndApplyFromANodesFirstCall() throws IOException {
        nodes.admin(0).change("fifty", Map.of("mode", "shadow"), null);
        nodes.admin(0).byKey("planned", caller).limit("blocked", null);

        for (Engine old : List.copyOf(nodes.all())) {
            nodes.stop(old);
            addNode(SETTINGS);
            assertThat(nodes.admin(2).changes()).map(RateLimitChange::newValue).containsExactly("shadow", "blocked");
            awaitWhole();
        }
        assertThat(passing(3, "planned", caller)).isZero();
    }

    @Test
    void aDeploymentDropsOnlyTheChangeWhoseConfiguredValueItReplaces() throws IOException {
        nodes.admin(0).change("fifty", Map.of("per-key", "5/d", "global", "900/d"), null);
        Map<String, String> deployed = new HashMap<>(SETTINGS);
        deployed.put("policies.fifty.per-key", "70/d");

        Engine added = addNode(deployed);

        assertThat(added.policies().get("fifty").perKey()).isEqualTo(LimitSyntax.parse("70/d"));
        awaitChanges("900/d");
        nodes.stop(added);
    }
}
