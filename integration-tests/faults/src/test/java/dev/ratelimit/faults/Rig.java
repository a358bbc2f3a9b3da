package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import dev.ratelimit.harness.Sender;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three JVMs under three kinds of traffic: a global bucket at twice its rate, a drained caller who keeps trying, and a
 * caller far below its limit, whose bucket shows what was charged. Two more callers have local shares: one at a fifth
 * of the limit, and one at twice the limit.
 */
final class Rig implements AutoCloseable {

    static final Path APPLICATION = Path.of("target/quarkus-app/quarkus-run.jar");
    /** Whether each fault has the length that the manual reports. */
    static final boolean FULL = Boolean.getBoolean("faults.full");

    static final List<Integer> ALL = List.of(0, 1, 2);
    /** The global limit, and also that of each caller with local shares. */
    static final Bound BUSY = new Bound(30, 60);

    static final int DRAINED_BURST = 6;

    /** The traffic on limits that cannot have local shares. Its calls wait up to 3.5 s for a silent owner. */
    private static final Set<String> SLOW_LIMITS = Set.of("drained", "counted");

    interface Fault {
        void happen() throws Exception;
    }

    /** What happened during a fault. */
    record Run(Calls calls, long charged, boolean paused) {

        /** Of the calls to fast limits that were sent in that time. */
        double percentWithin(Duration limit, long fromNanos, long untilNanos) {
            return toFastLimits()
                    .filter(call -> call.sentNanos() - fromNanos >= 0 && call.sentNanos() - untilNanos < 0)
                    .mapToInt(call -> call.answeredNanos() - call.sentNanos() <= limit.toNanos() ? 100 : 0)
                    .average()
                    .orElseThrow();
        }

        /** The calls that were both sent and answered in that time. */
        Calls between(long fromNanos, long untilNanos) {
            return new Calls(answered()
                    .filter(call -> call.sentNanos() - fromNanos >= 0 && call.answeredNanos() - untilNanos < 0)
                    .toList());
        }

        Calls of(String policy) {
            return calls.of(policy);
        }

        Stream<Call> answered() {
            return calls.all().stream().filter(call -> call.status() != 0);
        }

        void assertSlowLimitsStopWaiting() {
            assertThat(slowest(toSlowLimits())).isLessThan(Duration.ofMillis(4500));
        }

        private Stream<Call> toFastLimits() {
            return answered()
                    .filter(call -> !SLOW_LIMITS.contains(call.request().caller()));
        }

        private Stream<Call> toSlowLimits() {
            return answered().filter(call -> SLOW_LIMITS.contains(call.request().caller()));
        }

        private static Duration slowest(Stream<Call> answered) {
            return Duration.ofNanos(answered.mapToLong(call -> call.answeredNanos() - call.sentNanos())
                    .max()
                    .orElseThrow());
        }

        private Bound.Window tightest() {
            return BUSY.tightestWindow(of("busy"));
        }

        void assertWithin(Bound bound, String traffic) {
            assertThat(Pauses.allowFor(paused, bound).tightestWindow(of(traffic)))
                    .matches(Bound.Window::withinBound);
        }

        @Override
        public String toString() {
            return "%d calls, slowest answer %d ms (%d ms on slow limits), tightest %s, drained caller admitted %d, %d charged for %d admitted, with shares %s and %d light calls refused%s"
                    .formatted(
                            calls.offered(),
                            slowest(toFastLimits()).toMillis(),
                            slowest(toSlowLimits()).toMillis(),
                            tightest(),
                            of("drained").admitted(),
                            charged,
                            of("counted").admitted(),
                            BUSY.tightestWindow(of("heavy")),
                            of("light").refused(),
                            paused ? ", a node paused" : "");
        }
    }

    final Cluster cluster;
    final Load load = new Load();

    /** The calls to the global bucket that the nodes got, as fast as they answered, from the moment they were launched. */
    final Calls coldStart;

    final boolean pausedAtStart;

    Rig(String name, List<NodeSpec> specs) throws IOException, InterruptedException {
        this(name, APPLICATION, specs, 0);
    }

    Rig(String name, Path application, List<NodeSpec> specs, int coldConnections)
            throws IOException, InterruptedException {
        CompletableFuture<Cluster> launched = new CompletableFuture<>();
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        CompletableFuture<Calls> cold = launched.thenCompose(nodes -> load.flatOut(
                coldConnections, turn -> new Request("busy", nodes.node(turn).uri("/busy"), Map.of()), done));
        cluster = Cluster.start(application, Path.of("target", name), specs, launched::complete);
        done.completeOnTimeout(true, FULL ? 20 : 3, TimeUnit.SECONDS);
        coldStart = cold.join();
        pausedAtStart = Pauses.sinceStart(cluster).check();
        load.inTurn(300, turn -> request(turn, turn % 2 == 0 ? "busy" : "drained", "warm-up-" + turn / 20));
    }

    static List<Integer> allBut(int node) {
        return ALL.stream().filter(other -> other != node).toList();
    }

    Request request(int node, String path, String key) {
        return new Request(path, cluster.node(node).uri("/" + path), Map.of("X-Key", key));
    }

    long ask(int node, String what, String key) {
        Call call = load.once(request(node, "control/" + what, key));
        return call.admitted() ? Long.parseLong(call.body()) : -1;
    }

    long ask(int node, String what) {
        return ask(node, what, "anyone");
    }

    String drainedKey() {
        String key = UUID.randomUUID().toString();
        assertThat(load.inTurn(9, turn -> request(turn, "drained", key)).admitted())
                .isEqualTo(DRAINED_BURST);
        return key;
    }

    /** Whether these nodes see just each other, and get answers for the global bucket and a spread of keys. */
    boolean serve(List<Integer> nodes) {
        return nodes.stream()
                .allMatch(node -> ask(node, "nodes") == nodes.size()
                        && ask(node, "used/busy") >= 0
                        && IntStream.range(0, 12).allMatch(key -> ask(node, "used/counted", "spread-" + key) >= 0));
    }

    void awaitWhole() {
        await().atMost(Duration.ofMinutes(1)).until(() -> serve(ALL));
    }

    void awaitShares() {
        for (int node : ALL) {
            long before = ask(node, "from-shares");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> ask(node, "wall-clock", UUID.randomUUID().toString()) > 0
                            && ask(node, "from-shares") > before);
        }
    }

    private Sender withShares(String name, int perSecond, IntFunction<Integer> node) {
        Map<String, String> key = Map.of("X-Key", UUID.randomUUID().toString());
        return new Sender(
                perSecond,
                turn -> new Request(name, cluster.node(node.apply(turn)).uri("/control/wall-clock"), key));
    }

    /** Keeps the traffic going to these nodes from before the fault until after the cluster is whole again. */
    Run during(String title, List<Integer> nodes, Fault fault) throws Exception {
        return during(title, nodes, List.of(), fault);
    }

    /** The same, with more traffic. */
    Run during(String title, List<Integer> nodes, List<Sender> more, Fault fault) throws Exception {
        awaitWhole();
        // From a drained bucket, one that came back full would still be within the bound.
        await().until(() -> ask(0, "used/busy") == 0);
        String drained = drainedKey();
        String counted = UUID.randomUUID().toString();
        IntFunction<Integer> node = turn -> nodes.get(turn % nodes.size());
        List<Sender> senders = new ArrayList<>(List.of(
                new Sender(60, turn -> request(node.apply(turn), "busy", "anyone")),
                new Sender(6, turn -> request(node.apply(turn), "drained", drained)),
                new Sender(24, turn -> request(node.apply(turn), "counted", counted))));
        senders.add(withShares("light", 6, node));
        senders.add(withShares("heavy", 60, node));
        senders.addAll(more);
        Pauses pauses = Pauses.fromNow(cluster);
        FutureTask<Void> script = new FutureTask<>(() -> {
            Thread.sleep(2500);
            fault.happen();
            awaitWhole();
            return null;
        });
        new Thread(script).start();
        List<Call> calls = new ArrayList<>();
        for (int round = 0; round < 200 && !script.isDone(); round++) {
            calls.addAll(load.paced(Duration.ofSeconds(3), senders).all());
            pauses.check();
        }
        script.get(1, TimeUnit.SECONDS);
        calls.addAll(load.paced(Duration.ofSeconds(1), senders).all());
        // The share of repeated writes is a percentage, which a few hundred calls are too few to show.
        calls.addAll(load.inTurn(400, turn -> request(node.apply(turn), "counted", counted))
                .all());
        Run run = new Run(new Calls(calls), ask(0, "used/counted", counted), pauses.check());
        System.out.println(title + ": " + run);
        assertThat(run.answered().map(Call::status).distinct()).isSubsetOf(200, 429);
        return run;
    }

    @Override
    public void close() {
        load.close();
        cluster.close();
    }
}
