package dev.ratelimit.runtime.limiter.fair;

import static dev.ratelimit.runtime.time.FakeTime.SECOND;

import dev.ratelimit.runtime.caller.Origin;
import dev.ratelimit.runtime.limiter.Admissions;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Limiter;
import dev.ratelimit.runtime.limiter.Rules;
import dev.ratelimit.runtime.store.Buckets;
import dev.ratelimit.runtime.store.local.LocalStore;
import dev.ratelimit.runtime.store.node.Simulation;
import dev.ratelimit.runtime.time.FakeTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** Seeded random traffic against the production limiter, on one node or on three simulated ones, with a fake clock. */
final class Traffic {
    static final int RATE = 1157;
    static final Rules FAIR = Rules.of("test", "unlimited", RATE + "/s burst 5s", "fair=true");
    static final Rules PLAIN = Rules.of("unlimited", RATE + "/s burst 5s");

    /** So many accounts that none is used twice. */
    static final int ROTATING = Integer.MAX_VALUE;

    enum Balancing {
        ONE_NODE,
        ROUND_ROBIN,
        STICKY
    }

    /** Callers who share a rate. Only calls from {@link #measureFrom} on are counted. */
    final class Group {
        private final long firstAccount = ++groups << 32;
        private final int accounts;
        private long sent;
        private long admitted;
        private long refused;

        private Group(int accounts) {
            this.accounts = accounts;
        }

        /** Calls arrive at random, so they come in bunches. */
        Group sends(double perSecond, double fromSeconds, double untilSeconds) {
            return sends(perSecond, fromSeconds, untilSeconds, 1);
        }

        /** From the start. To save time, ten calls go as one of ten tokens until half a minute before they are measured. */
        Group sendsForLong(double perSecond, double untilSeconds) {
            double singlyFrom = Math.max(0, (double) measuredFromNanos / SECOND - 30);
            return sends(perSecond / 10, 0, singlyFrom, 10).sends(perSecond, singlyFrom, untilSeconds);
        }

        private Group sends(double perSecond, double fromSeconds, double untilSeconds, int cost) {
            double at = fromSeconds + random.nextExponential() / perSecond;
            if (at < untilSeconds) {
                time.at((long) (at * SECOND), () -> {
                    call(cost);
                    sends(perSecond, at, untilSeconds, cost);
                });
            }
            return this;
        }

        double percentLost() {
            return 100.0 * (double) refused / (double) (admitted + refused);
        }

        private void call(int cost) {
            long account = firstAccount + (accounts == ROTATING ? sent : random.nextInt(accounts));
            sent++;
            boolean counted = time.nanos() >= measuredFromNanos;
            int node = (int) ((balancing == Balancing.STICKY ? account + shift : turn++) % nodes.size());
            nodes.get(node)
                    .acquire(List.of(rules.request(account, cost)), Origin.NOWHERE)
                    .thenAccept(result -> {
                        boolean passed = result instanceof LimitResult.Admitted;
                        admitted += counted && passed ? 1 : 0;
                        refused += counted && !passed ? 1 : 0;
                        if (counted && passed) {
                            all.add(time.nanos(), 1);
                        }
                    });
        }
    }

    final FakeTime time;
    final List<Limiter> nodes;
    final Admissions all = new Admissions();

    /** Moves each sticky caller on by so many nodes. */
    int shift;

    private final Random random = new Random(1);
    private final Rules rules;
    private final Balancing balancing;
    private final IntFunction<Buckets> stores;
    private final IntSupplier nodeCount;
    private long measuredFromNanos;
    private long groups;
    private long turn;

    Traffic(Rules rules, Balancing balancing) {
        this.rules = rules;
        this.balancing = balancing;
        if (balancing == Balancing.ONE_NODE) {
            time = new FakeTime();
            LocalStore store = new LocalStore(10, time);
            stores = node -> store;
            nodeCount = () -> 1;
        } else {
            Simulation cluster = new Simulation(1, 3);
            time = cluster.time;
            stores = cluster::client;
            nodeCount = cluster.nodes::size;
        }
        nodes = new ArrayList<>(IntStream.range(0, balancing == Balancing.ONE_NODE ? 1 : 3)
                .mapToObj(this::start)
                .toList());
        exchange();
    }

    Group group(int accounts) {
        return new Group(accounts);
    }

    void measureFrom(double seconds) {
        measuredFromNanos = (long) (seconds * SECOND);
    }

    void runUntil(double seconds) {
        time.runUntil((long) (seconds * SECOND));
    }

    /** The node forgets everything, and asks the others as a starting node does. */
    void restart(int node) {
        nodes.set(node, start(node));
        nodes.forEach(other -> nodes.get(node).fair().mergeRegulars(other.fair().encodeRegulars()));
    }

    private Limiter start(int node) {
        return new Limiter(stores.apply(node), nodeCount, time, time, Rules.CALLERS, List.of(), FairUse.MAX_CALLERS);
    }

    private void exchange() {
        for (Limiter teller : nodes.size() > 1 ? nodes : List.<Limiter>of()) {
            byte[] message = teller.fair().encodeRegulars();
            nodes.stream()
                    .filter(other -> !other.equals(teller))
                    .forEach(other -> other.fair().mergeRegulars(message));
        }
        time.at(time.nanos() + FairPolicies.POST_EVERY.toNanos(), this::exchange);
    }
}
