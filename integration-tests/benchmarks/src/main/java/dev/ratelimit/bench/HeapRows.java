package dev.ratelimit.bench;

import dev.ratelimit.bench.Series.Role;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The live heap that a key adds. A cluster here has one node, which so holds exactly one copy of each key. */
final class HeapRows {
    private static final int LONG_KEY = 500;
    private static final int FIRST_KEYS = 2000;
    private static final int PROBES = 100;

    private record Shape(int keys, int length) {
        /** Made anew for each call, as a request's is, so that a side which keeps it pays for it. */
        String key(int index) {
            String number = String.valueOf(index);
            return "k".repeat(length - number.length()) + number;
        }

        @Override
        public String toString() {
            return Table.number(keys) + " keys of " + length + " characters";
        }
    }

    private HeapRows() {}

    static void run(Options options) throws Exception {
        if (options.rows().contains(Row.HEAP)) {
            buckets(options);
        }
        if (options.rows().contains(Row.HEAP_SHARES)) {
            shares(options);
        }
    }

    /** Each caller has made one call, which a share admitted. */
    private static void shares(Options options) throws Exception {
        Shape shape = new Shape(options.callers(), 16);
        try (Nodes nodes = OurNodes.clustered(1, "true")) {
            // Shares begin after three seconds and half a refill time.
            Thread.sleep(40_000);
            Driver.eachOnce(nodes, Work.MINUTE, FIRST_KEYS, i -> "first-" + i).allAdmitted();
            long before = liveBytes();
            Driver.eachOnce(nodes, Work.MINUTE, shape.keys, shape::key).allAdmitted();
            Sample sample =
                    new Sample((double) (liveBytes() - before) / shape.keys, Double.NaN, Double.NaN, Double.NaN, 1);
            Sample.check(nodes.writes() == 0, "a call went to the store");
            Result.save(
                    Row.HEAP_SHARES,
                    List.of(new Series(shape.toString(), Role.OURS, Contender.US, List.of(sample))),
                    options);
        }
    }

    private static void buckets(Options options) throws Exception {
        List<Series> all = new ArrayList<>();
        int keys = options.callers();
        for (Shape shape : List.of(new Shape(keys, 16), new Shape(10 * keys, 16), new Shape(keys, LONG_KEY))) {
            all.add(measure(shape, Role.OURS, Contender.US + ", local", OurNodes::local));
            all.add(measure(shape, Role.OURS, Contender.US + ", clustered", () -> OurNodes.clustered(1)));
            all.add(measure(shape, Role.BASELINE, "Bucket4j, clustered", () -> new Bucket4jNodes(1)));
        }
        Result.save(Row.HEAP, all, options);
    }

    private static Series measure(Shape shape, Role role, String side, Callable<Nodes> start) throws Exception {
        try (Nodes nodes = start.call()) {
            // What the first calls set up once is no cost of a key.
            Driver.eachOnce(nodes, Work.SLOW, FIRST_KEYS, i -> "first-" + i).allAdmitted();
            long before = liveBytes();
            Driver.eachOnce(nodes, Work.SLOW, shape.keys, shape::key).allAdmitted();
            double bytes = (double) (liveBytes() - before) / shape.keys;
            checkKept(nodes, shape);
            Sample.check(bytes > 0, "the heap did not grow");
            return new Series(
                    shape.toString(), role, side, List.of(new Sample(bytes, Double.NaN, Double.NaN, Double.NaN, 1)));
        }
    }

    /** A key that was kept has one of its two tokens left. */
    private static void checkKept(Nodes nodes, Shape shape) {
        Nodes.Decider decider = nodes.deciders(Work.SLOW).get(0);
        for (int i = 0; i < shape.keys; i += Math.max(1, shape.keys / PROBES)) {
            boolean second = decider.decide(shape.key(i)).join();
            boolean third = decider.decide(shape.key(i)).join();
            Sample.check(second && !third, "key " + i + " was not kept");
        }
    }

    /** Pauses first, so that what only a call in progress needs has been let go. */
    private static long liveBytes() throws InterruptedException {
        for (int i = 0; i < 2; i++) {
            Thread.sleep(250);
            System.gc();
        }
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
