package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.caller.address.AddressRange;
import dev.ratelimit.runtime.caller.address.Proxies;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.logging.Logger;
import org.eclipse.microprofile.config.Config;

/** Reads which proxies are trusted: those in our properties or, if these say nothing, those that Quarkus trusts. */
final class ProxyReader {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");
    private static final String QUARKUS = "quarkus.http.proxy.";
    private static final int MAX_HOPS = 20;

    private ProxyReader() {}

    static Proxies read(Section root, Config config) {
        Property proxies = root.property("trusted-proxies");
        Property hops = root.property("trusted-hops");
        List<Optional<AddressRange>> listed = proxies.list(
                text -> text.matches("(?i)unix:?") ? Optional.empty() : Optional.of(AddressRange.parse(text)));
        int count = hops.optional(text -> Values.integer(text, 0, MAX_HOPS)).orElse(0);
        if (count > 0 && !listed.isEmpty()) {
            hops.reject("Proxies are trusted either by their number or by their addresses. Remove " + proxies.name()
                    + ", or this.");
        }
        Property header = root.property("forwarded-header");
        if (!proxies.isWritten() && !hops.isWritten()) {
            List<AddressRange> trusted = trustedByQuarkus(config);
            // A proxy that writes only Forwarded passes on whatever the client sends as X-Forwarded-For.
            boolean onlyForwarded = !trusted.isEmpty()
                    && !header.isSet()
                    && isOn(config, "allow-forwarded")
                    && !isOn(config, "allow-x-forwarded");
            return new Proxies(trusted, 0, false, onlyForwarded ? "Forwarded" : header.value(Values::headerName));
        }
        return new Proxies(
                listed.stream().flatMap(Optional::stream).toList(),
                count,
                listed.contains(Optional.<AddressRange>empty()),
                header.value(Values::headerName));
    }

    /** An entry there may have a port, or be a host name, which Quarkus looks up for each request. */
    private static List<AddressRange> trustedByQuarkus(Config config) {
        List<AddressRange> ranges = new ArrayList<>();
        for (String entry : config.getOptionalValues(QUARKUS + "trusted-proxies", String.class)
                .orElse(List.of())) {
            String address = entry.strip()
                    .replaceFirst("^\\[(.*)](?::[0-9]+)?$|^([^:]*):[0-9]+$", "$1$2")
                    .replaceFirst("^localhost$", "127.0.0.1");
            try {
                ranges.add(AddressRange.parse(address));
            } catch (IllegalArgumentException hostName) {
                LOG.warning(
                        QUARKUS + "trusted-proxies has " + entry + ", which is no address, so rate limits do not trust"
                                + " it. List the proxy's addresses in quarkus.rate-limit.trusted-proxies.");
            }
        }
        return ranges;
    }

    private static boolean isOn(Config config, String property) {
        return config.getOptionalValue(QUARKUS + property, Boolean.class).orElse(false);
    }
}
