package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.limiter.DecisionListener;
import dev.ratelimit.runtime.limiter.LimitResult;
import dev.ratelimit.runtime.limiter.Ticket;
import dev.ratelimit.runtime.policy.Policy;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Counts this node's decisions, for metrics. It takes no lock, so a count may miss calls under way. */
@Singleton
public class DecisionCounts implements DecisionListener {
    private final Map<String, LongAdder[]> enforced = new ConcurrentHashMap<>();
    private final Map<String, LongAdder[]> inShadow = new ConcurrentHashMap<>();

    @Override
    public void admitted(Ticket ticket) {
        counter(ticket.policy(), Outcome.after(ticket.waitedNanos())).increment();
    }

    @Override
    public void refused(LimitResult.Refused refused) {
        counter(refused.request().policy(), Outcome.of(refused)).increment();
    }

    /** The decisions that were made in the mode that this policy has. */
    public long count(Policy policy, Outcome outcome) {
        return counter(policy, outcome).sum();
    }

    private LongAdder counter(Policy policy, Outcome outcome) {
        Map<String, LongAdder[]> byPolicy = policy.isShadow() ? inShadow : enforced;
        LongAdder[] counters = byPolicy.get(policy.name());
        if (counters == null) {
            counters = byPolicy.computeIfAbsent(
                    policy.name(),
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
