package dev.ratelimit.runtime.devui;

import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a scenario comes to, as predicted or as played.
 *
 * @param firstRefusalSeconds null if there is none
 * @param refusedShare of each actor's calls, once the buckets have settled
 */
public record Figures(
        @Nullable Double firstRefusalSeconds,
        Map<Actor, Double> refusedShare,
        double admittedPerSecond,
        double longestWaitSeconds) {

    static Map<Actor, Double> byActor(ToDoubleFunction<Actor> value) {
        return Stream.of(Actor.values()).collect(Collectors.toMap(actor -> actor, value::applyAsDouble));
    }
}
