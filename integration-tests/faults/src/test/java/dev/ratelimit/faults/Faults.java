package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Sender;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Each fault, with what must hold through it. */
record Faults(Rig rig, NodeSpec spec) {

    private static final Bound SPLIT = new Bound(2 * Rig.BUSY.perSecond(), 3 * Rig.BUSY.burst());

    void killAndRejoin(int node) throws Exception {
        rig.awaitShares();
        staysExact(rig.during("kill -9 and join", Rig.ALL, () -> {
            rig.cluster.node(node).kill();
            await().until(() -> rig.serve(Rig.allBut(node)));
            rig.cluster.restart(node, spec);
        }));
    }

    /** The new limit is lower, so the old one is the bound throughout. */
    void rollingRestart() throws Exception {
        rig.awaitShares();
        staysExact(rig.during("rolling restart", Rig.ALL, () -> {
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            CompletableFuture<Calls> others = rig.load.flatOut(
                    Rig.FULL ? 48 : 3, turn -> rig.request(turn, "counted", "other-" + turn % 101), done);
            try {
                for (int node : Rig.ALL) {
                    rig.cluster.node(node).stop();
                    rig.cluster.restart(node, spec.withProperty("quarkus.rate-limit.policies.drained.per-key", "3/d"));
                }
            } finally {
                done.complete(true);
            }
            assertThat(others.join().all()).allMatch(call -> call.status() < 500);
        }));

        String key = UUID.randomUUID().toString();
        assertThat(rig.load.inTurn(9, turn -> rig.request(turn, "drained", key)).admitted())
                .isEqualTo(3);
    }

    /** Stops a node and starts another build in its place, while each of the drained callers keeps trying. */
    void replace(String title, int node, Path application, List<String> drained) throws Exception {
        Sender retries = new Sender(
                drained.size(),
                turn -> rig.request(
                        ThreadLocalRandom.current().nextInt(Rig.ALL.size()),
                        "drained",
                        drained.get(turn % drained.size())));
        Rig.Run run = rig.during(title, Rig.ALL, List.of(retries), () -> {
            rig.cluster.node(node).stop();
            rig.cluster.restart(node, application, spec);
        });
        staysExact(run);
        int port = rig.cluster.node(node).uri("").getPort();
        assertThat(run.calls().failures())
                .as("only the node that restarts may leave a call unanswered")
                .allMatch(call -> call.request().uri().getPort() == port);
    }

    void freeze(int node, Duration length) throws Exception {
        rig.awaitShares();
        List<Integer> others = Rig.allBut(node);
        List<Integer> logged = others.stream()
                .map(other -> rig.cluster.node(other).log().length())
                .toList();
        AtomicLong frozenAt = new AtomicLong();
        AtomicLong resumedAt = new AtomicLong();
        Rig.Run run = rig.during("freeze of " + length.toSeconds() + " s", others, () -> {
            long start = System.nanoTime();
            rig.cluster.node(node).signal("STOP");
            frozenAt.set(System.nanoTime());
            try {
                await().atMost(Duration.ofSeconds(10)).until(() -> rig.serve(others));
                System.out.println("full service " + (System.nanoTime() - start) / 1_000_000 + " ms after the freeze");
                TimeUnit.NANOSECONDS.sleep(start + length.toNanos() - System.nanoTime());
            } finally {
                resumedAt.set(System.nanoTime());
                rig.cluster.node(node).signal("CONT");
            }
        });
        assertThat(run.calls().failures()).isEmpty();
        run.assertSlowLimitsStopWaiting();
        System.out.printf(
                "%.2f%% of calls to fast limits during the freeze were answered within 50 ms%n",
                run.percentWithin(Duration.ofMillis(50), frozenAt.get(), resumedAt.get()));
        staysCharged(run);
        // How long these calls wait is the benchmark row "freeze".
        Calls whileFrozen = run.between(frozenAt.get(), resumedAt.get());
        assertThat(Stream.of("busy", "counted", "light", "heavy"))
                .allSatisfy(traffic -> assertThat(whileFrozen.of(traffic).admitted())
                        .as("%s calls admitted while the node was frozen", traffic)
                        .isPositive());
        assertThat(run.of("counted").refused()).isZero();
        assertThat(run.of("drained").admitted()).isZero();
        assertThat(Stream.of("busy", "heavy").map(run::of).map(SPLIT::tightestWindow))
                .allMatch(Bound.Window::withinBound);
        for (int i = 0; i < others.size(); i++) {
            String log = rig.cluster.node(others.get(i)).log().substring(logged.get(i));
            assertThat(log).doesNotContain("has been blocked");
            // The freeze is one outage, and the merge may be another.
            assertThat(log.lines().filter(line -> line.contains("store has failed")))
                    .hasSizeLessThanOrEqualTo(2);
        }
    }

    void split(int node, Duration length) throws Exception {
        rig.awaitShares();
        int other = Rig.allBut(node).get(0);
        String onSmallSide = UUID.randomUUID().toString();
        String onLargeSide = UUID.randomUUID().toString();
        Rig.Run run = rig.during("split of " + length.toSeconds() + " s", Rig.ALL, () -> {
            long start = System.nanoTime();
            rig.ask(node, "cut/true");
            try {
                await().atMost(Duration.ofSeconds(30))
                        .until(() -> rig.ask(node, "nodes") == 1 && rig.serve(Rig.allBut(node)));
                assertThat(rig.load
                                .inTurn(4, turn -> rig.request(node, "drained", onSmallSide))
                                .admitted())
                        .isEqualTo(2);
                assertThat(rig.load
                                .inTurn(4, turn -> rig.request(other, "drained", onLargeSide))
                                .admitted())
                        .isEqualTo(4);
                // Either side may take a change, and the later one is to win.
                rig.ask(node, "change/changed/11");
                assertThat(rig.ask(other, "change/changed/12")).isZero();
                TimeUnit.NANOSECONDS.sleep(start + length.toNanos() - System.nanoTime());
            } finally {
                rig.ask(node, "cut/false");
            }
        });
        assertThat(run.calls().failures()).isEmpty();
        run.assertSlowLimitsStopWaiting();
        assertThat(Stream.of("busy", "heavy").map(run::of).map(SPLIT::tightestWindow))
                .allMatch(Bound.Window::withinBound);
        assertThat(run.of("drained").admitted()).isZero();
        Calls busy = run.of("busy");
        System.out.println("over the whole split: " + busy.admitted() + " admitted on a bound of "
                + Rig.BUSY.allowedIn(busy.span()));
        // Until the cluster drops the node, the large side still has the whole rate.
        assertThat(new Bound(Rig.BUSY.perSecond(), Rig.BUSY.burst() * 5 / 2).tightestWindow(busy))
                .matches(Bound.Window::withinBound);
        staysCharged(run);
        assertThat(rig.ask(other, "used/drained", onSmallSide)).isEqualTo(2);
        assertThat(rig.ask(node, "used/drained", onLargeSide)).isEqualTo(4);
        assertThat(Rig.ALL).map(each -> rig.ask(each, "burst/changed")).containsOnly(12L);
    }

    private static void staysExact(Rig.Run run) {
        run.assertWithin(Rig.BUSY, "heavy");
        assertThat(run.of("light").refused())
                .as("light calls refused in %s", run)
                .isZero();
        run.assertWithin(Rig.BUSY, "busy");
        assertThat(Pauses.unexplainedAdmissions(run.paused(), run.of("drained")))
                .as("drained calls admitted in %s", run)
                .isEmpty();
        staysCharged(run);
    }

    /** What was charged beyond the admissions is repeated writes, unanswered ones, and calls that lost their connection. */
    private static void staysCharged(Rig.Run run) {
        long admitted = run.of("counted").admitted();
        assertThat(run.charged()).isBetween(admitted * 98 / 100, admitted * 102 / 100);
    }
}
