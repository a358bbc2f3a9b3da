package dev.ratelimit.bench;

import java.util.List;
import java.util.function.Function;

/** The loads that suit local shares least, on clusters whose nodes share this JVM. */
final class ShareRows {
    /** So few that each gets all that its limit allows. */
    private static final int HEAVY_CALLERS = 300;

    private ShareRows() {}

    static void compare(Options options) throws Exception {
        try (Nodes usual = OurNodes.clustered(3);
                Nodes off = OurNodes.clustered(3, "false")) {
            for (Row row : options.rowsOf(Suite.SHARES)) {
                Function<Nodes, Contender.Run> run = nodes -> length -> row == Row.SHARES_OVER
                        ? Driver.flatOut(nodes, Work.KEYS, Work.callers(HEAVY_CALLERS), length)
                                .sample()
                        : Driver.newCallers(nodes, Work.KEYS, length)
                                .allAdmitted()
                                .sample();
                List<Contender> sides = List.of(
                        new Contender(Series.Role.OURS, Contender.US, run.apply(usual)),
                        new Contender(Series.Role.BASELINE, "With local-shares=false", run.apply(off)));
                Contender.warm(sides, options.warmUp());
                Result.save(row, Contender.alternate("", sides, options), options);
            }
        }
    }
}
