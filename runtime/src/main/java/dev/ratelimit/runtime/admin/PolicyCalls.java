package dev.ratelimit.runtime.admin;

import java.util.List;
import java.util.stream.Stream;

/** The calls to one policy: all since the node started, and those of the last minute's busiest callers, busiest first. */
record PolicyCalls(String policy, long admitted, long refused, List<CallerCalls> busiest) {
    static PolicyCalls none(String policy) {
        return new PolicyCalls(policy, 0, 0, List.of());
    }

    PolicyCalls plus(PolicyCalls other) {
        return new PolicyCalls(
                policy,
                admitted + other.admitted,
                refused + other.refused,
                CallerCalls.sum(Stream.concat(busiest.stream(), other.busiest.stream())));
    }
}
