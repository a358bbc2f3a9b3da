package dev.ratelimit.bench;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.bench.Series.Role;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** Decisions on clusters whose nodes share this JVM. */
final class ClusterRows {
    private static final String[] FLOODER = {Bucket4jNodes.FLOODER};

    private ClusterRows() {}

    static void compare(Options options) throws Exception {
        try (Nodes ours = OurNodes.clustered(3);
                Nodes peer = new Bucket4jNodes(3)) {
            for (Row row : options.rowsOf(Suite.CLUSTER)) {
                if (row == Row.CLUSTER_FLOOD) {
                    flood(ours, peer, options);
                } else if (row == Row.CLUSTER_HOT) {
                    underLimit(row, "", List.of(ours, peer), Work.HOT, FLOODER, options);
                } else {
                    String[] callers = Work.callers(options.callers());
                    underLimit(
                            row,
                            Table.number(callers.length) + " callers",
                            List.of(ours, peer),
                            Work.KEYS,
                            callers,
                            options);
                }
            }
        }
    }

    private static void underLimit(
            Row row, String variant, List<Nodes> oursAndPeer, Work work, String[] callers, Options options)
            throws Exception {
        // Bucket4j takes a second write to create a bucket, which no round should count.
        for (Nodes nodes : oursAndPeer) {
            Driver.eachOnce(nodes, work, callers.length, i -> callers[i]).allAdmitted();
        }
        List<Contender> sides = List.of(
                new Contender(Role.OURS, Contender.US, admitting(oursAndPeer.get(0), work, callers)),
                new Contender(Role.BASELINE, "Bucket4j, batching", admitting(oursAndPeer.get(1), work, callers)));
        // With many callers both sides run most of Infinispan, which takes a minute to compile on two busy cores.
        Contender.warm(sides, options.warmUp().multipliedBy(work == Work.KEYS ? 2 : 1));
        Result.save(row, Contender.alternate(variant, sides, options), options);
    }

    private static void flood(Nodes ours, Nodes peer, Options options) throws Exception {
        List<Contender> sides = List.of(
                new Contender(
                        Role.OURS,
                        Contender.US,
                        length -> flooded(ours, () -> Driver.flatOut(ours, Work.FLOOD, FLOODER, length))),
                new Contender(
                        Role.BASELINE,
                        "Bucket4j, skip-sync-on-zero",
                        length -> flooded(peer, () -> Driver.flatOut(peer, Work.FLOOD, FLOODER, length))),
                new Contender(
                        Role.BESIDE,
                        Contender.US + ", a slow flood",
                        length -> flooded(
                                ours,
                                () -> Driver.paced(ours, Work.FLOOD, FLOODER[0], Duration.ofNanos(200_000), length))));
        Contender.warm(sides.subList(0, 2), options.warmUp());
        Result.save(Row.CLUSTER_FLOOD, Contender.alternate("", sides, options), options);
    }

    static Contender.Run admitting(Nodes nodes, Work work, String[] callers) {
        return length ->
                Driver.flatOut(nodes, work, callers, length).allAdmitted().sample();
    }

    /** First spends what came back while another side ran, so that every round meets an empty bucket. */
    private static Sample flooded(Nodes nodes, Callable<Driver.Counts> flood) throws Exception {
        long perSecond = requireNonNull(Work.FLOOD.perKey).count();
        Driver.eachOnce(nodes, Work.FLOOD, (int) (2 * perSecond), i -> FLOODER[0]);
        Driver.Counts counts = flood.call();
        double due = perSecond * counts.seconds();
        Sample.check(
                counts.admitted() >= due / 2 && counts.admitted() <= due + perSecond,
                counts.admitted() + " calls of a flood were admitted, where about " + Math.round(due) + " were due");
        return counts.sample();
    }
}
