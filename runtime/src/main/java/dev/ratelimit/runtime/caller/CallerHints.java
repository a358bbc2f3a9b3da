package dev.ratelimit.runtime.caller;

import dev.ratelimit.runtime.caller.address.Address;
import dev.ratelimit.runtime.policy.KeySource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an entry point knows about the caller, beyond the {@link Origin}.
 *
 * @param sources the sources of the key for this call
 * @param argument the value of {@code keyFrom}
 * @param converted the method's arguments for parameters that are no text, so that {@code 007} and {@code 7} are one caller
 * @param values one for each source, given from code instead of being looked up
 * @param address given from code instead of the request's
 * @param plan given from code instead of being picked
 */
public record CallerHints(
        List<KeySource> sources,
        @Nullable String argument,
        Map<KeySource, String> converted,
        @Nullable List<String> values,
        @Nullable Address address,
        @Nullable String plan) {
    public CallerHints(
            List<KeySource> sources,
            @Nullable String argument,
            @Nullable List<String> values,
            @Nullable Address address,
            @Nullable String plan) {
        this(sources, argument, Map.of(), values, address, plan);
    }

    public static CallerHints of(List<KeySource> sources, @Nullable String argument) {
        return new CallerHints(sources, argument, null, null, null);
    }

    /**
     * Names the caller with one value for each source. A null is a missing value, as it is in a request.
     *
     * @throws IllegalArgumentException if the values do not fit the sources
     */
    public CallerHints withKey(String policy, String... key) {
        if (key.length != sources.size()) {
            throw new IllegalArgumentException("The key of policy '" + policy + "' has " + sources.size()
                    + " part(s), but " + key.length + " were given");
        }
        for (int i = 0; i < key.length; i++) {
            if (sources.get(i).kind() == KeySource.Kind.IP && key[i] != null) {
                parseAddress(key[i]);
            }
        }
        return new CallerHints(sources, null, Arrays.asList(key.clone()), address, plan);
    }

    /** @throws IllegalArgumentException if it is no address */
    public CallerHints withAddress(String text) {
        return new CallerHints(sources, null, values, parseAddress(text), plan);
    }

    public CallerHints withConverted(Map<KeySource, String> arguments) {
        return new CallerHints(sources, argument, arguments, values, address, plan);
    }

    public CallerHints withPlan(String name) {
        return new CallerHints(sources, null, values, address, name);
    }

    private static Address parseAddress(String text) {
        Address address = Address.parse(text);
        if (address == null) {
            throw new IllegalArgumentException("Not an IP address: " + text);
        }
        return address;
    }

    /** Whether the caller is named from code, so that the request has no say in the key. */
    public boolean namesCaller() {
        return values != null || address != null;
    }

    /** The same for the request's own caller. */
    public CallerHints unnamed() {
        return new CallerHints(sources, null, null, null, plan);
    }
}
