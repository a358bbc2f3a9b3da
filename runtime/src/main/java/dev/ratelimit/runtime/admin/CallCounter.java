package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Ticket;
import io.smallrye.common.net.HostName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/**
 * Counts this node's calls, for the policies whose callers are to be counted. The last minute is four sketches of 15
 * seconds, of which the newest is being filled. A call that races with the start of the next is counted in the one before.
 */
final class CallCounter implements DecisionListener {
    private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(15);
    private static final int WINDOWS = 4;

    /** More than an operator is shown, since a caller who is busiest overall need not be so on each node. */
    private static final int REPORTED = 50;

    private final Map<String, Counts> byPolicy = new ConcurrentHashMap<>();
    private final SlotCounts slots = new SlotCounts();
    private long window;

    private static final class Counts {
        final LongAdder admitted = new LongAdder();
        final LongAdder refused = new LongAdder();

        /** What the earlier sketches found, oldest first. */
        final Deque<List<CallerCalls>> earlier = new ArrayDeque<>();

        volatile CallerSketch sketch = new CallerSketch();

        void nextWindow() {
            CallerSketch full = sketch;
            sketch = new CallerSketch();
            earlier.add(full.busiest(4 * REPORTED));
            if (earlier.size() == WINDOWS) {
                earlier.remove();
            }
        }

        List<CallerCalls> busiest() {
            List<CallerCalls> all = CallerCalls.sum(
                    Stream.concat(earlier.stream().flatMap(List::stream), sketch.busiest(4 * REPORTED).stream()));
            return all.subList(0, Math.min(REPORTED, all.size()));
        }
    }

    @Override
    public void admitted(Ticket ticket) {
        if (ticket.policy().liveCallers().counted()) {
            count(ticket.request(), ticket.caller(), false);
        }
    }

    @Override
    public void refused(LimitResult.Refused refused) {
        if (refused.request().policy().liveCallers().counted()) {
            count(refused.request(), refused.resolved(), true);
        }
    }

    private void count(LimitRequest request, ResolvedCaller caller, boolean refused) {
        Counts counts = byPolicy.get(request.policy().name());
        if (counts == null) {
            counts = byPolicy.computeIfAbsent(request.policy().name(), name -> new Counts());
        }
        (refused ? counts.refused : counts.admitted).increment();
        counts.sketch.count(request, caller, refused);
    }

    synchronized void tick(long nowNanos, int nodes) {
        Map<String, PolicyCalls> totals = new HashMap<>();
        byPolicy.forEach((policy, counts) ->
                totals.put(policy, new PolicyCalls(policy, counts.admitted.sum(), counts.refused.sum(), List.of())));
        slots.update(nowNanos / NodeHistory.SLOT_NANOS, nodes, totals);

        long current = nowNanos / WINDOW_NANOS;
        for (long passed = Math.min(current - window, WINDOWS); passed > 0; passed--) {
            byPolicy.values().forEach(Counts::nextWindow);
        }
        window = Math.max(window, current);
    }

    synchronized NodeHistory history() {
        return slots.history(HostName.getHostName());
    }

    synchronized List<PolicyCalls> report() {
        List<PolicyCalls> report = new ArrayList<>();
        byPolicy.forEach((policy, counts) ->
                report.add(new PolicyCalls(policy, counts.admitted.sum(), counts.refused.sum(), counts.busiest())));
        return report;
    }
}
