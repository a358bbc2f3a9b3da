package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdmin;
import dev.ratelimit.runtime.store.AdminChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the nodes answered when they were asked for their counts. */
final class ClusterReport {
    private static final int SHOWN_CALLERS = 20;

    private final List<AdminChannel.NodeReport> members;
    private final Map<String, PolicyCalls> byPolicy;

    ClusterReport(List<AdminChannel.NodeReport> members) {
        this.members = members;
        this.byPolicy = members.stream()
                .map(AdminChannel.NodeReport::report)
                .filter(Objects::nonNull)
                .flatMap(report -> AdminCodec.report(report).stream())
                .collect(Collectors.toMap(PolicyCalls::policy, calls -> calls, PolicyCalls::plus));
    }

    List<AdminChannel.NodeReport> members() {
        return members;
    }

    PolicyCalls calls(String policy) {
        return byPolicy.getOrDefault(policy, PolicyCalls.none(policy));
    }

    List<RateLimitAdmin.BusyCaller> top(String policy) {
        return List.copyOf(calls(policy).busiest().stream().limit(SHOWN_CALLERS).toList());
    }

    /** If most nodes have not answered, this node is cut off, even if the store has not noticed yet. */
    boolean mostAreSilent() {
        return 2 * members.stream().filter(AdminChannel.NodeReport::isSilent).count() > members.size();
    }

    Optional<CallerCalls> caller(String policy, String id) {
        return calls(policy).busiest().stream()
                .filter(caller -> caller.id().equals(id))
                .findFirst();
    }

    /** For an operator who has just made a change. */
    List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        names(AdminChannel.NodeReport::earlierRelease)
                .ifPresent(names -> warnings.add("Nodes of an earlier release will not follow this change: " + names));
        names(AdminChannel.NodeReport::isSilent)
                .ifPresent(names ->
                        warnings.add("Nodes that do not answer will follow this change when they do: " + names));
        return warnings;
    }

    private Optional<String> names(Predicate<AdminChannel.NodeReport> filter) {
        return members.stream()
                .filter(filter)
                .map(AdminChannel.NodeReport::name)
                .reduce((some, next) -> some + ", " + next);
    }
}
