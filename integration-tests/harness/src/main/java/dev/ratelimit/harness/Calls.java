package dev.ratelimit.harness;

import java.time.Duration;
import java.util.List;

/** The record of a run. */
public record Calls(List<Call> all) {

    public Calls of(String caller) {
        return new Calls(all.stream()
                .filter(call -> call.request().caller().equals(caller))
                .toList());
    }

    public int offered() {
        return all.size();
    }

    public int admitted() {
        return (int) all.stream().filter(Call::admitted).count();
    }

    public int refused() {
        return (int) all.stream().filter(Call::refused).count();
    }

    /** The calls that were neither admitted nor refused. */
    public List<Call> failures() {
        return all.stream().filter(call -> !call.admitted() && !call.refused()).toList();
    }

    /** The median time that admitted calls took, queue and round trip together; zero if there are none. */
    public Duration medianWait() {
        return Duration.ofNanos(all.stream()
                .filter(Call::admitted)
                .mapToLong(call -> call.answeredNanos() - call.sentNanos())
                .sorted()
                .skip(admitted() / 2)
                .findFirst()
                .orElse(0));
    }

    /** From the first request to the last answer. */
    public Duration span() {
        long first = all.stream().mapToLong(Call::sentNanos).min().orElse(0);
        long last = all.stream().mapToLong(Call::answeredNanos).max().orElse(0);
        return Duration.ofNanos(last - first);
    }
}
