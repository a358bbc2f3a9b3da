package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.PolicyPermit;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Counts this node's decisions, for metrics and the Dev UI. It takes no lock, so a count may miss calls under way. */
@Singleton
public class DecisionCounts implements DecisionListener {
    private final Map<String, LongAdder[]> byPolicy = new ConcurrentHashMap<>();

    @Override
    public void admitted(PolicyPermit permit) {
        counter(permit.policy().name(), Outcome.after(permit.waitedNanos())).increment();
    }

    @Override
    public void refused(LimitResult.Refused refused) {
        counter(refused.policy(), Outcome.of(refused)).increment();
    }

    public long count(String policy, Outcome outcome) {
        return counter(policy, outcome).sum();
    }

    private LongAdder counter(String policy, Outcome outcome) {
        LongAdder[] counters = byPolicy.get(policy);
        if (counters == null) {
            counters = byPolicy.computeIfAbsent(
                    policy,
                    absent -> Stream.generate(LongAdder::new)
                            .limit(Outcome.values().length)
                            .toArray(LongAdder[]::new));
        }
        return counters[indexOf(outcome)];
    }

    @SuppressWarnings("EnumOrdinal")
    private static int indexOf(Outcome outcome) {
        return outcome.ordinal();
    }
}
