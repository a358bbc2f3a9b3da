package dev.ratelimit.runtime.admin;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.CallerName;
import dev.ratelimit.runtime.caller.ResolvedCaller;
import dev.ratelimit.runtime.config.LimitText;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.policy.Policy;
import dev.ratelimit.runtime.store.BucketKey;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Finds the busiest callers in bounded memory, by the Space-Saving algorithm: a caller without a counter takes the one with
 * the least weight, and inherits that weight. So one-off keys replace each other, and a caller with more calls than a
 * counter's fair part is never replaced. What is reported is the calls since the caller got the counter, which is never too high.
 *
 * <p>Callers are hashed into small groups of counters. Each group is a sketch of its own, guarded by its own monitor, so that a
 * call looks at few counters and threads seldom meet.
 */
final class CallerSketch {
    private static final int GROUPS = 256;
    private static final int COUNTERS_IN_GROUP = 8;

    private final @Nullable Counter[][] groups = new Counter[GROUPS][COUNTERS_IN_GROUP];

    private static final class Counter {
        long high;
        long low;
        long weight;
        long calls;
        long refused;
        CallerName name;

        /** Null unless a plan or an override has given them. */
        @Nullable
        Limits planLimits;

        @Nullable
        String plan;

        Counter(CallerName name) {
            this.name = name;
        }

        CallerCalls read() {
            return new CallerCalls(
                    CallerName.idOf(new BucketKey(high, low)),
                    name.shown(),
                    planLimits == null ? "" : LimitText.of(planLimits),
                    calls,
                    refused,
                    Objects.requireNonNullElse(plan, ""));
        }
    }

    void count(LimitRequest request, ResolvedCaller caller, boolean refused) {
        Policy policy = request.policy();
        boolean hasOwnLimit = policy.liveCallers().ownLimits().containsKey(caller.bucket());
        @Nullable Counter[] group = groups[(int) caller.bucket().high() & (GROUPS - 1)];
        synchronized (group) {
            Counter counter = counterOf(group, request, caller);
            counter.weight++;
            counter.calls++;
            counter.refused += refused ? 1 : 0;
            // An operator's limit hides the plan's, which stay as they were last seen.
            if (!hasOwnLimit) {
                counter.planLimits = caller.limits().equals(policy.perKeyLimits()) ? null : caller.limits();
                counter.plan = caller.plan();
            }
        }
    }

    /** Up to so many callers, in no order. */
    List<CallerCalls> busiest(int count) {
        Comparator<CallerCalls> byCalls = Comparator.comparingLong(CallerCalls::calls);
        PriorityQueue<CallerCalls> busiest = new PriorityQueue<>(byCalls);
        for (@Nullable Counter[] group : groups) {
            synchronized (group) {
                for (Counter counter : group) {
                    if (counter != null
                            && (busiest.size() < count
                                    || counter.calls > busiest.element().calls())) {
                        busiest.add(counter.read());
                    }
                    if (busiest.size() > count) {
                        busiest.remove();
                    }
                }
            }
        }
        return List.copyOf(busiest);
    }

    private static Counter counterOf(@Nullable Counter[] group, LimitRequest request, ResolvedCaller caller) {
        BucketKey bucket = caller.bucket();
        Counter lightest = null;
        int used = 0;
        for (Counter counter : group) {
            if (counter == null) {
                break;
            }
            if (counter.high == bucket.high() && counter.low == bucket.low()) {
                return counter;
            }
            lightest = lightest == null || counter.weight < lightest.weight ? counter : lightest;
            used++;
        }
        CallerName name =
                CallerName.of(request.hints().sources(), request.hints().values() != null, caller);
        if (lightest == null || used < group.length) {
            lightest = new Counter(name);
            group[used] = lightest;
        }
        lightest.high = bucket.high();
        lightest.low = bucket.low();
        lightest.calls = 0;
        lightest.refused = 0;
        lightest.name = name;
        lightest.planLimits = null;
        lightest.plan = null;
        return lightest;
    }
}
