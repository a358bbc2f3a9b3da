package dev.ratelimit.bench;

import java.util.ArrayList;
import java.util.List;

/** A policy with fair use against the same one without, on the same nodes. */
final class FairRows {
    private FairRows() {}

    static void compare(Options options) throws Exception {
        List<Series> all = new ArrayList<>(compare("1 node", OurNodes.local(), options));
        all.addAll(compare("3 nodes", OurNodes.clustered(3), options));
        Result.save(Row.FAIR, all, options);
    }

    private static List<Series> compare(String variant, Nodes started, Options options) throws Exception {
        try (Nodes nodes = started) {
            String[] callers = Work.callers(options.callers());
            List<Contender> sides = List.of(
                    new Contender(Series.Role.OURS, "With fair use", ClusterRows.admitting(nodes, Work.FAIR, callers)),
                    new Contender(Series.Role.BASELINE, "Without", ClusterRows.admitting(nodes, Work.KEYS, callers)));
            Contender.warm(sides, options.warmUp());
            return Contender.alternate(variant, sides, options);
        }
    }
}
