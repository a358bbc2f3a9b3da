package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.store.Topology;
import dev.ratelimit.runtime.time.Clock;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The rules for starts and splits.
 *
 * <p>A node trusts the store once it has seen more than half of the expected nodes. One of two nodes cannot tell a crash
 * from a split, so after that nothing needs a majority: it only stops when it sees fewer than half of the last stable
 * membership. That number grows with the view, and shrinks when a node says goodbye or after five minutes without change.
 *
 * <p>A node that has left the view without a goodbye is missing, unless its process is known to have ended. It may be
 * admitting its part of a limit on the other side of a split, so this side leaves that part unused for a minute.
 *
 * <p>The monitor guards changes. Calls read the counts without it, so during a view change one may be of the view before.
 */
public final class Membership {
    static final long SETTLE_NANOS = TimeUnit.MINUTES.toNanos(5);

    /** Time to find out that a process has ended, so that a crash takes nothing from the limits. */
    private static final long MISSING_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long MISSING_FOR_NANOS = Topology.LONGEST_ON_ONE_SIDE.toNanos();

    private final Clock clock;
    private final Set<Object> leaving = new HashSet<>();

    /** With the time at which each left the view. */
    private final Map<Object, Long> missing = new ConcurrentHashMap<>();

    private Set<?> view = Set.of();
    private volatile int expected;
    private volatile long changedNanos;
    private volatile int nodes = 1;
    private volatile int stable = 1;
    private volatile boolean formed;
    /** Members that were missing until the last view. */
    private volatile int returning;
    /** The counts, while no node is missing or returning and only a new view can change them. Every call reads them. */
    private volatile Topology.@Nullable Nodes steady;

    /** @param expected 0 if {@link #expect} will give the number, before the first view */
    public Membership(Clock clock, int expected) {
        this.clock = clock;
        this.expected = expected;
        this.formed = expected == 1;
    }

    /** Replaces the number of expected nodes. It changes nothing once this node has seen more than half of them. */
    synchronized void expect(int count) {
        if (!formed) {
            expected = count;
            formed = 2 * nodes > expected;
            updateSteady();
        }
    }

    /** The number that is configured, or was last counted. */
    public int expected() {
        return expected;
    }

    synchronized void goodbye(Object node) {
        if (view.contains(node)) {
            leaving.add(node);
        }
    }

    /** Nothing listens at that node's address any more. */
    void ended(Object node) {
        missing.remove(node);
    }

    synchronized void view(Collection<?> members) {
        int stableBefore = stable();
        changedNanos = clock.nanos();
        view.stream().filter(node -> !leaving.contains(node)).forEach(node -> missing.put(node, changedNanos));
        returning = (int) members.stream()
                .map(missing::get)
                .filter(left -> left != null && changedNanos - left > MISSING_AFTER_NANOS)
                .count();
        members.forEach(missing::remove);
        int before = leaving.size();
        leaving.retainAll(members);
        stable = Math.max(members.size(), stableBefore - (before - leaving.size()));
        nodes = members.size();
        formed |= 2 * nodes > expected;
        view = Set.copyOf(members);
        updateSteady();
    }

    private void updateSteady() {
        steady = missing.isEmpty() && returning == 0 && nodes >= stable
                ? new Topology.Nodes(nodes, fallbackNodes(), 0)
                : null;
    }

    public int nodes() {
        return nodes;
    }

    /** A node that is back in the view goes on admitting its part until the caches have merged too, so it counts as missing till then. */
    public Topology.Nodes count(BooleanSupplier cachesHaveMerged) {
        Topology.Nodes known = steady;
        if (known != null) {
            return known;
        }
        if (returning > 0 && (clock.nanos() - changedNanos > MISSING_FOR_NANOS || cachesHaveMerged.getAsBoolean())) {
            returning = 0;
        }
        int back = returning;
        return new Topology.Nodes(Math.max(1, nodes - back), fallbackNodes(), missing() + back);
    }

    int stable() {
        if (nodes < stable && clock.nanos() - changedNanos > SETTLE_NANOS) {
            synchronized (this) {
                stable = clock.nanos() - changedNanos > SETTLE_NANOS ? nodes : stable;
            }
        }
        return stable;
    }

    /** How many nodes divide a limit between them when the store fails. */
    public int fallbackNodes() {
        return formed ? stable() : expected;
    }

    /** Whether this node has ever seen more than half of the expected nodes. */
    public boolean hasFormed() {
        return formed;
    }

    /** Whether so many nodes may use the store. */
    public boolean areEnough(int count) {
        return formed && 2 * count >= stable();
    }

    /** The nodes whose part of a limit this side leaves unused. Those that have joined since are taken to replace them. */
    public int missing() {
        if (missing.isEmpty()) {
            return 0;
        }
        long now = clock.nanos();
        int count = 0;
        for (Iterator<Long> left = missing.values().iterator(); left.hasNext(); ) {
            long nanos = now - left.next();
            if (nanos > MISSING_FOR_NANOS) {
                left.remove();
            } else if (nanos > MISSING_AFTER_NANOS) {
                count++;
            }
        }
        return Math.max(0, Math.min(count, stable - nodes));
    }
}
