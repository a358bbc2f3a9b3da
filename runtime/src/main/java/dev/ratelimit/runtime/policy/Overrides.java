package dev.ratelimit.runtime.policy;

import dev.ratelimit.runtime.bucket.Limits;
import dev.ratelimit.runtime.caller.address.Address;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The limits of named callers. An override for an address is never text, or a user could claim it by taking that address
 * as a name.
 *
 * @param written all of them, by the key as it was written
 * @param byText those for a key, by its {@link KeyText#clean} form
 * @param byAddress those for an address, by its {@link Address#grouped} form
 */
public record Overrides(Map<String, Limits> written, Map<String, Limits> byText, Map<Address, Limits> byAddress) {
    public static Overrides of(Map<String, Limits> written, boolean normalizeKey, int ipv6Prefix) {
        Map<String, Limits> byText = new HashMap<>();
        Map<Address, Limits> byAddress = new HashMap<>();
        new TreeMap<>(written).forEach((key, limits) -> {
            Address address = Address.parse(key);
            if (address != null) {
                byAddress.put(address.grouped(ipv6Prefix), limits);
            } else {
                byText.put(Objects.requireNonNullElse(KeyText.clean(key, normalizeKey), key), limits);
            }
        });
        return new Overrides(Map.copyOf(written), Map.copyOf(byText), Map.copyOf(byAddress));
    }
}
