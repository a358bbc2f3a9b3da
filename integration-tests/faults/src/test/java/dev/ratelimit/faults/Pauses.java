package dev.ratelimit.faults;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.ratelimit.harness.Bound;
import dev.ratelimit.harness.Call;
import dev.ratelimit.harness.Calls;
import dev.ratelimit.harness.Cluster;
import dev.ratelimit.harness.Node;
import dev.ratelimit.harness.Request;
import java.util.HashMap;
import java.util.List;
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

    /**
     * The admitted calls of drained callers. After a pause, this leaves out one fallback share on a node that had restarted
     * and had not yet seen the bucket. A bucket that came back full would admit calls on the other nodes too.
     */
    static List<Call> unexplainedAdmissions(boolean paused, Calls drained) {
        List<Call> admitted = drained.all().stream().filter(Call::admitted).toList();
        Map<Request, Long> byNodeAndKey = admitted.stream().collect(groupingBy(Call::request, counting()));
        return admitted.stream()
                .filter(call -> !paused
                        || !isNewToRestartedNode(call, drained)
                        || byNodeAndKey.get(call.request()) > Rig.DRAINED_BURST / Rig.ALL.size())
                .toList();
    }

    /** Whether the call's node had been down since it last refused that caller. */
    private static boolean isNewToRestartedNode(Call call, Calls drained) {
        return drained.all().stream()
                .filter(other -> other.answeredNanos() - call.sentNanos() < 0)
                .filter(other -> other.request().uri().equals(call.request().uri()))
                .filter(other -> other.status() == 0
                        || (other.refused() && other.request().equals(call.request())))
                .max(comparingLong(Call::answeredNanos))
                .filter(last -> last.status() == 0)
                .isPresent();
    }
}
