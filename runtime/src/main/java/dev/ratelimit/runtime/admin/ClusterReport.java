package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.runtime.store.Board;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/** What the nodes answered when they were asked for their counts. */
final class ClusterReport {
    private static final int SHOWN_CALLERS = 20;

    private final List<Board.Post> members;
    private final List<ClusterHistory.NodeStatus> nodes;
    private final Map<String, PolicyCalls> byPolicy;

    ClusterReport(List<Board.Post> members, ClusterHistory history) {
        this.nodes = history.nodes(members);
        this.members = members;
        this.byPolicy = members.stream()
                .map(Board.Post::value)
                .filter(Objects::nonNull)
                .flatMap(report -> AdminCodec.report(report).stream())
                .collect(Collectors.toMap(PolicyCalls::policy, calls -> calls, PolicyCalls::plus));
    }

    List<ClusterHistory.NodeStatus> nodes() {
        return nodes;
    }

    PolicyCalls calls(String policy) {
        return byPolicy.getOrDefault(policy, PolicyCalls.none(policy));
    }

    List<RateLimitAdmin.BusyCaller> top(String policy) {
        return List.copyOf(calls(policy).busiest().stream().limit(SHOWN_CALLERS).toList());
    }

    /** If most nodes have not answered, this node is cut off, even if the store has not noticed yet. */
    boolean mostAreSilent() {
        return 2 * members.stream().filter(Board.Post::isSilent).count() > members.size();
    }

    /** Such nodes report no history. */
    boolean hasEarlierRelease() {
        return members.stream()
                        .map(Board.Post::value)
                        .filter(Objects::nonNull)
                        .map(report -> AdminCodec.history(report).isPresent())
                        .distinct()
                        .count()
                > 1;
    }

    Optional<CallerCalls> caller(String policy, String id) {
        return calls(policy).busiest().stream()
                .filter(caller -> caller.id().equals(id))
                .findFirst();
    }

    /** For an operator who has just made a change. */
    List<String> warnings() {
        String silent = nodes.stream()
                .filter(node -> node.state().equals("silent"))
                .map(ClusterHistory.NodeStatus::name)
                .collect(Collectors.joining(", "));
        return silent.isEmpty()
                ? List.of()
                : List.of("Nodes that do not answer will follow this change when they do: " + silent);
    }
}
