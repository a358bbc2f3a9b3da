package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.caller.address.AddressRange;
import dev.ratelimit.runtime.caller.address.Proxies;
import java.util.List;
import java.util.Optional;

/** Reads which proxies are trusted. */
final class ProxyReader {
    private static final int MAX_HOPS = 20;

    private ProxyReader() {}

    static Proxies read(Section root) {
        Property proxies = root.property("trusted-proxies");
        Property hops = root.property("trusted-hops");
        List<Optional<AddressRange>> listed = proxies.list(
                text -> text.matches("(?i)unix:?") ? Optional.empty() : Optional.of(AddressRange.parse(text)));
        int count = hops.optional(text -> Values.integer(text, 0, MAX_HOPS)).orElse(0);
        if (count > 0 && !listed.isEmpty()) {
            hops.reject("Proxies are trusted either by their number or by their addresses. Remove " + proxies.name()
                    + ", or this.");
        }
        return new Proxies(
                listed.stream().flatMap(Optional::stream).toList(),
                count,
                listed.contains(Optional.<AddressRange>empty()),
                root.property("forwarded-header").value(Values::headerName));
    }
}
