package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.time.Clock;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The rule for splits. One of two nodes cannot tell a crash from a split, so nothing needs a majority: a node only stops
 * trusting the store when it sees fewer than half of the last stable membership. That number grows with the view, and
 * shrinks when a node says goodbye or after five minutes without change.
 *
 * <p>The monitor guards changes. Calls read the counts without it, so during a view change one may be of the view before.
 */
public final class Membership {

    static final long SETTLE_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final Clock clock;
    private final Set<Object> leaving = new HashSet<>();
    private Set<?> view = Set.of();
    private long changedNanos;
    private volatile int nodes = 1;
    private volatile int stable = 1;

    public Membership(Clock clock) {
        this.clock = clock;
    }

    synchronized void goodbye(Object node) {
        if (view.contains(node)) {
            leaving.add(node);
        }
    }

    synchronized void view(Collection<?> members) {
        int before = leaving.size();
        leaving.retainAll(members);
        stable = Math.max(members.size(), stable() - (before - leaving.size()));
        nodes = members.size();
        view = Set.copyOf(members);
        changedNanos = clock.nanos();
    }

    public int nodes() {
        return nodes;
    }

    public int stable() {
        if (nodes < stable) {
            synchronized (this) {
                stable = clock.nanos() - changedNanos > SETTLE_NANOS ? nodes : stable;
            }
        }
        return stable;
    }

    public boolean seesHalf() {
        return 2 * nodes >= stable();
    }
}
