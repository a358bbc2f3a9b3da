package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.address.Address;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The limits of named callers. An override for an address is never text, or a user could claim it by taking that address
 * as a name.
 *
 * @param written all of them, by the key as it was written
 * @param byText those for a key, by its {@link KeySource#clean} form
 * @param byAddress those for an address, by its {@link Address#grouped} form
 */
public record Overrides(Map<String, Limits> written, Map<String, Limits> byText, Map<Address, Limits> byAddress) {

    /** @param clean brings a key to the form in which callers' keys are compared */
    public static Overrides of(Map<String, Limits> written, Function<String, @Nullable String> clean, int ipv6Prefix) {
        Map<String, Limits> byText = new HashMap<>();
        Map<Address, Limits> byAddress = new HashMap<>();
        new TreeMap<>(written).forEach((key, limits) -> {
            Address address = Address.parse(key);
            if (address != null) {
                byAddress.put(address.grouped(ipv6Prefix), limits);
            } else {
                byText.put(Objects.requireNonNullElse(clean.apply(key), key), limits);
            }
        });
        return new Overrides(Map.copyOf(written), Map.copyOf(byText), Map.copyOf(byAddress));
    }
}
