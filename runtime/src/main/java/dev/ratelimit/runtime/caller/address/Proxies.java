package dev.ratelimit.runtime.caller.address;

import java.util.List;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Finds the client behind trusted proxies. A header is read from the right, where our own proxies wrote, and the text
 * further left is never looked at, so nothing that a client puts there can confuse it or cost time.
 */
public final class Proxies {

    private static final Logger LOG = Logger.getLogger("dev.ratelimit.caller");
    private static final String FORWARDED = "Forwarded";
    private static final int MAX_HOPS = 32;

    private final List<AddressRange> trusted;
    private final String header;
    private volatile boolean warned;

    public Proxies(List<AddressRange> trusted, String header) {
        this.trusted = List.copyOf(trusted);
        this.header = header;
    }

    /** The first address from the right that is not a trusted proxy. An entry that is no address is the proxy itself. */
    public Address caller(Address peer, Function<String, List<String>> headers) {
        if (trusted.isEmpty()) {
            warnIfForwarded(headers);
        }
        if (!trusts(peer)) {
            return peer;
        }
        Address nearest = peer;
        List<String> lines = headers.apply(header);
        int hops = 0;
        for (int i = lines.size() - 1; i >= 0; i--) {
            String line = lines.get(i);
            for (int end = line.length(); end >= 0; ) {
                int comma = line.lastIndexOf(',', end - 1);
                Address entry = ++hops > MAX_HOPS ? null : parse(line.substring(comma + 1, end));
                if (entry == null) {
                    return nearest;
                }
                if (!trusts(entry)) {
                    return entry;
                }
                nearest = entry;
                end = comma;
            }
        }
        return nearest;
    }

    private @Nullable Address parse(String entry) {
        if (!header.equalsIgnoreCase(FORWARDED)) {
            return Address.parse(entry);
        }
        for (String pair : entry.split(";", -1)) {
            int equals = pair.indexOf('=');
            if (equals > 0 && pair.substring(0, equals).strip().equalsIgnoreCase("for")) {
                return Address.parse(pair.substring(equals + 1));
            }
        }
        return null;
    }

    private boolean trusts(Address address) {
        for (int i = 0; i < trusted.size(); i++) {
            if (trusted.get(i).contains(address)) {
                return true;
            }
        }
        return false;
    }

    private void warnIfForwarded(Function<String, List<String>> headers) {
        if (!warned
                && !(headers.apply(header).isEmpty() && headers.apply(FORWARDED).isEmpty())) {
            warned = true;
            LOG.warn(
                    "A request has a forwarded header, but no proxy is trusted, so all callers behind a proxy share its"
                            + " address. Set quarkus.rate-limit.trusted-proxies");
        }
    }
}
