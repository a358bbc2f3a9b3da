package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.bucket.Limit;
import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.bucket.RateLimit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;

/** A limit as a fluid model under a steady load, in tokens and seconds. Predictions use it; decisions never do. */
record Flow(double rate, double burst, double queue) {
    static final double NEVER = Double.POSITIVE_INFINITY;

    /** A quota is taken not to reach its boundary, and calls to take no time. */
    static Flow of(Limit kind) {
        if (!(kind instanceof RateLimit limit)) {
            return kind.countsCalls() ? new Flow(NEVER, NEVER, 0) : new Flow(0, (double) kind.burst(), 0);
        }
        return new Flow(
                limit.count() * 1e9 / (double) limit.periodNanos(), (double) limit.burst(), (double) limit.queue());
    }

    /** Of a line's limits, the one that this load overflows first. */
    static Flow binding(Limits limits, double load) {
        if (limits.hasBucket()) {
            return Collections.min(
                    limits.asList().stream().map(Flow::of).toList(),
                    Comparator.comparingDouble(flow -> flow.secondsToOverflow(load)));
        }
        return limits.isBlocked() ? new Flow(0, 0, 0) : new Flow(NEVER, NEVER, 0);
    }

    /** The same for the last quarter of a run: the one that passes the least then. A limit that the run is too short to fill passes all. */
    static Flow bindingAtEnd(Limits limits, double load, double seconds) {
        Stream<Flow> flows =
                limits.hasBucket() ? limits.asList().stream().map(Flow::of) : Stream.of(binding(limits, load));
        List<Flow> all = flows.toList();
        DoubleUnaryOperator accepted = at -> all.stream()
                .mapToDouble(flow -> Math.min(load * at, load > flow.rate ? flow.capacity() + flow.rate * at : NEVER))
                .min()
                .orElseThrow();
        double rate = (accepted.applyAsDouble(seconds) - accepted.applyAsDouble(0.75 * seconds)) / (0.25 * seconds);
        Flow first = binding(limits, load);
        return first.secondsToOverflow(load) > seconds
                ? new Flow(NEVER, NEVER, 0)
                : new Flow(rate, first.burst, first.queue);
    }

    double capacity() {
        return burst + queue;
    }

    double secondsToOverflow(double load) {
        return load > rate ? capacity() / (load - rate) : NEVER;
    }

    /** The calls of that load that have come out after this time. */
    double passed(double load, double seconds) {
        return load > rate ? Math.min(load * seconds, burst + rate * seconds) : load * seconds;
    }

    double longestWait() {
        return queue == 0 ? 0 : queue / rate;
    }
}
