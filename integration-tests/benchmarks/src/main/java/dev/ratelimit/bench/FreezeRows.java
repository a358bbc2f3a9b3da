package dev.ratelimit.bench;

import dev.ratelimit.bench.Series.Role;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Load;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.Request;
import dev.ratelimit.harness.Sender;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How long two nodes keep their callers waiting while the third is frozen. */
final class FreezeRows {
    /** Longer than the cluster takes to drop the node. */
    private static final Duration FREEZE = Duration.ofSeconds(20);

    private static final Duration QUICK = Duration.ofMillis(50);
    private static final int CALLS_PER_SECOND = 150;
    private static final int CALLERS = 100;

    private FreezeRows() {}

    /** Each round has nodes of its own, so that no round measures the merge after the one before. */
    static void run(Options options) throws Exception {
        List<Calls> frozen = new ArrayList<>();
        for (int round = 0; round < options.rounds(); round++) {
            try (Load load = new Load();
                    Cluster cluster = HttpRows.threeJvms(options, "freeze")) {
                List<Node> others = new ArrayList<>(cluster.nodes());
                Node victim = others.remove(round % others.size());
                List<Sender> traffic = List.of(new Sender(CALLS_PER_SECOND, turn -> request(others, turn)));
                load.paced(options.warmUp().multipliedBy(2), traffic);
                victim.signal("STOP");
                frozen.add(load.paced(FREEZE, traffic));
            }
        }
        save(Row.FREEZE, frozen.stream().map(FreezeRows::slowest).toList(), options);
        save(Row.FREEZE_LATE, frozen.stream().map(FreezeRows::late).toList(), options);
    }

    private static void save(Row row, List<Sample> rounds, Options options) throws IOException {
        Result.save(row, List.of(new Series("", Role.OURS, "One node frozen", rounds)), options);
    }

    private static Sample late(Calls calls) {
        long late = calls.all().stream()
                .filter(call -> call.answeredNanos() - call.sentNanos() > QUICK.toNanos())
                .count();
        return new Sample(100.0 * (double) late / calls.offered(), Double.NaN, Double.NaN, Double.NaN, Double.NaN);
    }

    private static Request request(List<Node> nodes, int turn) {
        String caller = "caller-" + turn % CALLERS;
        return new Request(caller, nodes.get(turn % nodes.size()).uri("/limited"), Map.of("X-API-Key", caller));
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
