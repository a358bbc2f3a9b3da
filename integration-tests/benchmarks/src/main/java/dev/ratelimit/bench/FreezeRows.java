package dev.ratelimit.bench;

import dev.ratelimit.bench.Series.Role;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.NodeSpec;
import dev.ratelimit.harness.Request;
import dev.ratelimit.harness.Sender;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** How long two nodes keep their callers waiting while the third is frozen. */
final class FreezeRows {
    /** Longer than the cluster takes to drop the node. */
    private static final Duration FREEZE = Duration.ofSeconds(7);

    private static final int CALLS_PER_SECOND = 150;
    private static final int CALLERS = 100;

    private FreezeRows() {}

    /** Each round has nodes of its own, so that no round measures the merge after the one before. */
    static void run(Options options) throws Exception {
        // An empty value takes back the application's long timeout.
        NodeSpec spec = new NodeSpec(Jvms.HOME, options.jvmFlags(), Map.of())
                .withoutFolder()
                .withProperty("quarkus.rate-limit.store.timeout", "");
        Series frozen = new Series("", Role.OURS, "One node frozen", new ArrayList<>());
        Series running = new Series("", Role.BESIDE, "All nodes running", new ArrayList<>());
        for (int round = 0; round < options.rounds(); round++) {
            try (Load load = new Load();
                    Cluster cluster = Cluster.start(
                            SingleNode.application(), options.out().resolve("freeze"), Collections.nCopies(3, spec))) {
                List<Node> others = new ArrayList<>(cluster.nodes());
                Node victim = others.remove(round % others.size());
                List<Sender> traffic = List.of(new Sender(CALLS_PER_SECOND, turn -> request(others, turn)));
                load.paced(options.warmUp(), traffic);
                running.samples().add(slowest(load.paced(FREEZE, traffic)));
                victim.signal("STOP");
                frozen.samples().add(slowest(load.paced(FREEZE, traffic)));
            }
        }
        Result.save(Row.FREEZE, List.of(frozen, running), options);
    }

    private static Request request(List<Node> nodes, int turn) {
        String caller = "caller-" + turn % CALLERS;
        return new Request(caller, nodes.get(turn % nodes.size()).uri("/stored"), Map.of("X-API-Key", caller));
    }

    private static Sample slowest(Calls calls) {
        Sample.check(calls.admitted() == calls.offered(), "a call was not admitted");
        double[] micros = calls.all().stream()
                .mapToDouble(call -> (call.answeredNanos() - call.sentNanos()) / 1e3)
                .sorted()
                .toArray();
        return new Sample(
                micros[micros.length - 1] / 1e3,
                micros[micros.length / 2],
                micros[micros.length * 99 / 100],
                Double.NaN,
                (double) calls.admitted() / calls.offered());
    }
}
