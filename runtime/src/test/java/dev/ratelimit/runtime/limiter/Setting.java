package dev.ratelimit.runtime.limiter;

import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A zone for each caller, one for the whole server, or both stacked. A zone that is absent is null. */
record Setting(Zone perCaller, Zone perServer) {

    @Override
    public String toString() {
        return Stream.of(perCaller, perServer)
                .filter(Objects::nonNull)
                .map(Zone::toString)
                .collect(Collectors.joining(" and "));
    }
}
