package dev.ratelimit.runtime.admin;

import dev.ratelimit.RateLimitAdmin;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One caller's calls.
 *
 * @param planLimit what a plan or an override gave the caller's latest call; empty if neither did
 * @param plan its name; empty if there is none
 */
record CallerCalls(String id, String caller, String planLimit, long calls, long refused, String plan)
        implements RateLimitAdmin.BusyCaller {
    /** One for each caller, busiest first. */
    static List<CallerCalls> sum(Stream<CallerCalls> parts) {
        return parts.collect(Collectors.toMap(CallerCalls::id, part -> part, CallerCalls::plus)).values().stream()
                .sorted(Comparator.comparingLong(CallerCalls::calls).reversed().thenComparing(CallerCalls::id))
                .toList();
    }

    private CallerCalls plus(CallerCalls later) {
        return new CallerCalls(id, caller, later.planLimit, calls + later.calls, refused + later.refused, later.plan);
    }
}
