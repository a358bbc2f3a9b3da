package dev.ratelimit.runtime.observe;

import dev.ratelimit.runtime.gate.Denial;
import dev.ratelimit.runtime.gate.Guard;
import dev.ratelimit.runtime.gate.Watcher;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Counts this node's decisions, for metrics and the Dev UI. */
@Singleton
public class Tally implements Watcher {
    private final Map<String, LongAdder[]> byPolicy = new ConcurrentHashMap<>();

    @Override
    public void admitted(Guard guard, long waitedNanos) {
        counter(guard.name(), Ending.after(waitedNanos)).increment();
    }

    @Override
    public void refused(Denial denial) {
        counter(denial.policy(), Ending.of(denial)).increment();
    }

    public long count(String policy, Ending ending) {
        return counter(policy, ending).sum();
    }

    private LongAdder counter(String policy, Ending ending) {
        LongAdder[] counters = byPolicy.get(policy);
        if (counters == null) {
            counters = byPolicy.computeIfAbsent(
                    policy,
                    absent -> Stream.generate(LongAdder::new)
                            .limit(Ending.values().length)
                            .toArray(LongAdder[]::new));
        }
        return counters[indexOf(ending)];
    }

    @SuppressWarnings("EnumOrdinal")
    private static int indexOf(Ending ending) {
        return ending.ordinal();
    }
}
