package dev.ratelimit.bench;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;

/** Decisions with local shares, on clusters whose nodes share this JVM. */
final class ShareRows {
    private static final String SHARES_ON = Contender.US + ", shares on";

    /** So few that each gets all that its limit allows. */
    private static final int HEAVY_CALLERS = 300;

    private ShareRows() {}

    static void compare(Options options) throws Exception {
        String[] callers = Work.callers(options.callers());
        try (Nodes ours = OurNodes.withShares(3)) {
            for (Row row : options.rowsOf(Suite.SHARES)) {
                try (Nodes other = other(row)) {
                    List<Contender> sides =
                            switch (row) {
                                case SHARES_KEYS -> {
                                    // Bucket4j takes a second write to create a bucket, which no round should count.
                                    Driver.eachOnce(other, Work.KEYS, callers.length, i -> callers[i])
                                            .allAdmitted();
                                    yield sides(
                                            SHARES_ON,
                                            ours,
                                            "Bucket4j, batching",
                                            other,
                                            nodes -> ClusterRows.admitting(nodes, Work.KEYS, callers));
                                }
                                case SHARES_SIX_NODES ->
                                    sides(
                                            Contender.US,
                                            other,
                                            "Three nodes",
                                            ours,
                                            nodes -> ClusterRows.admitting(nodes, Work.KEYS, callers));
                                case SHARES_OVER ->
                                    sides(
                                            SHARES_ON,
                                            ours,
                                            "Shares off",
                                            other,
                                            nodes -> length -> Driver.flatOut(
                                                            nodes, Work.KEYS, Work.callers(HEAVY_CALLERS), length)
                                                    .sample());
                                default ->
                                    sides(
                                            SHARES_ON,
                                            ours,
                                            "Shares off",
                                            other,
                                            nodes -> length -> Driver.newCallers(nodes, Work.KEYS, length)
                                                    .allAdmitted()
                                                    .sample());
                            };
                    // The first row's baseline runs most of Infinispan, which takes a minute to compile on two busy
                    // cores.
                    Contender.warm(
                            sides,
                            row == Row.SHARES_KEYS
                                    ? options.warmUp().multipliedBy(2)
                                    : options.warmUp().dividedBy(2));
                    Result.save(row, Contender.alternate("", sides, options), options);
                }
            }
        }
    }

    private static Nodes other(Row row) throws IOException {
        return switch (row) {
            case SHARES_KEYS -> new Bucket4jNodes(3);
            case SHARES_SIX_NODES -> OurNodes.withShares(6);
            default -> OurNodes.clustered(3);
        };
    }

    private static List<Contender> sides(
            String name, Nodes ours, String baselineName, Nodes baseline, Function<Nodes, Contender.Run> run) {
        return List.of(
                new Contender(Series.Role.OURS, name, run.apply(ours)),
                new Contender(Series.Role.BASELINE, baselineName, run.apply(baseline)));
    }
}
