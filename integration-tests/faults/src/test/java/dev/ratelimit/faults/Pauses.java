package dev.ratelimit.faults;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Node;
import java.util.HashMap;
import java.util.Map;

/**
 * Notices whether a node has paused for so long that another used its fallback share. With the default timeout that takes
 * 150 ms, which a full garbage collection or a busy machine can cause in any test.
 */
final class Pauses {
    private final Cluster cluster;
    private final Map<Node, Integer> earlierLog = new HashMap<>();
    private boolean seen;

    private Pauses(Cluster cluster) {
        this.cluster = cluster;
    }

    static Pauses sinceStart(Cluster cluster) {
        return new Pauses(cluster);
    }

    static Pauses fromNow(Cluster cluster) {
        Pauses pauses = new Pauses(cluster);
        cluster.nodes().forEach(node -> pauses.earlierLog.put(node, node.log().length()));
        return pauses;
    }

    /** Call it often, because a node that restarts loses its log. */
    boolean check() {
        seen |= cluster.nodes().stream()
                .anyMatch(node -> node.log().indexOf("has fallen silent", earlierLog.getOrDefault(node, 0)) >= 0);
        return seen;
    }

    /** After a pause, this adds one fallback share of the burst. A bucket that came back full would still exceed that. */
    static Bound allowFor(boolean paused, Bound bound) {
        return paused ? new Bound(bound.perSecond(), bound.burst() + Rig.BUSY.burst() / Rig.ALL.size()) : bound;
    }
}
