package dev.ratelimit.bench;

import java.util.ArrayList;
import java.util.List;

/** A node that decides from its share of each limit, against a single node. */
final class FallbackRows {

    private FallbackRows() {}

    static void compare(Options options) throws Exception {
        try (Nodes cutOff = OurNodes.oneOfThreeExpected();
                Nodes single = OurNodes.local()) {
            List<Series> all = new ArrayList<>();
            for (Work work : List.of(Work.KEYS, Work.HOT)) {
                String[] callers = Work.callers(work == Work.KEYS ? options.callers() : 1);
                List<Contender> sides = List.of(
                        new Contender(Series.Role.OURS, Contender.US, ClusterRows.admitting(cutOff, work, callers)),
                        new Contender(
                                Series.Role.BASELINE, "A single node", ClusterRows.admitting(single, work, callers)));
                Contender.warm(sides, options.warmUp().dividedBy(6));
                String variant =
                        work == Work.KEYS ? Table.number(callers.length) + " callers" : "one hot global bucket";
                all.addAll(Contender.alternate(variant, sides, options));
            }
            Result.save(Row.FALLBACK, all, options);
        }
    }
}
