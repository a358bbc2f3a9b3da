package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.KeySource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an entry point knows about the caller, beyond the {@link Origin}.
 *
 * @param sources the sources of the key for this call
 * @param argument the value of {@code keyFrom}
 * @param values one for each source, given from code instead of being looked up
 * @param address given from code instead of the request's
 * @param plan given from code instead of being picked
 */
public record CallerHints(
        List<KeySource> sources,
        @Nullable String argument,
        @Nullable List<String> values,
        @Nullable Address address,
        @Nullable String plan) {

    public static CallerHints of(List<KeySource> sources, @Nullable String argument) {
        return new CallerHints(sources, argument, null, null, null);
    }

    /** Whether the caller is named from code, so that the request has no say in the key. */
    public boolean namesCaller() {
        return values != null || address != null;
    }
}
