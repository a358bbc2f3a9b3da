package dev.ratelimit.runtime.caller.address;

import io.vertx.core.net.SocketAddress;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Finds the caller behind trusted proxies.
 *
 * <p>All requests share one instance. Its only mutable state is the flag that lets one thread warn, once.
 */
public final class Proxies {

    private static final Logger LOG = Logger.getLogger(Proxies.class.getName());
    private static final String FORWARDED = "Forwarded";
    private static final String X_FORWARDED_FOR = "X-Forwarded-For";

    private final List<AddressRange> trusted;
    private final String header;
    private final boolean rfc7239;
    private final List<String> signsOfAProxy;
    private final AtomicBoolean warned = new AtomicBoolean();

    public Proxies(List<AddressRange> trusted, String header) {
        this.trusted = List.copyOf(trusted);
        this.header = header;
        this.rfc7239 = header.equalsIgnoreCase(FORWARDED);
        this.signsOfAProxy = rfc7239 || header.equalsIgnoreCase(X_FORWARDED_FOR)
                ? List.of(X_FORWARDED_FOR, FORWARDED)
                : List.of(header, X_FORWARDED_FOR, FORWARDED);
    }

    public boolean trustsAnyone() {
        return !trusted.isEmpty();
    }

    /**
     * The first address from the right that is not a trusted proxy. Where the entries run out, or one is no address,
     * the last proxy reached is the caller.
     *
     * @param peer the other end of the connection
     * @param headers gives the lines of the named header in order, whatever its letter case; empty if there are none
     */
    public Address caller(Address peer, Function<String, List<String>> headers) {
        if (!trustsAnyone()) {
            if (!warned.get()) {
                warnIfForwarded(peer, headers);
            }
            return peer;
        }
        if (!trusts(peer)) {
            return peer;
        }
        Hops hops = new Hops(headers.apply(header), rfc7239);
        Address proxy = peer;
        for (Address hop = hops.previous(); hop != null; hop = hops.previous()) {
            if (!trusts(hop)) {
                return hop;
            }
            proxy = hop;
        }
        return proxy;
    }

    /** As {@link #caller}, from the other end of a connection of any kind. Null if the caller has no address. */
    public @Nullable Address callerBehind(@Nullable SocketAddress socket, Function<String, List<String>> headers) {
        Address peer = socket == null || socket.hostAddress() == null ? null : Address.parse(socket.hostAddress());
        return peer == null ? null : caller(peer, headers);
    }

    private boolean trusts(Address address) {
        for (AddressRange range : trusted) {
            if (range.contains(address)) {
                return true;
            }
        }
        return false;
    }

    private void warnIfForwarded(Address peer, Function<String, List<String>> headers) {
        for (String name : signsOfAProxy) {
            if (!headers.apply(name).isEmpty() && warned.compareAndSet(false, true)) {
                LOG.warning("A request from " + peer + " has the header " + name + ", which is ignored because no proxy"
                        + " is trusted. All callers behind a proxy count as its one address. If this is your proxy,"
                        + " list it in quarkus.rate-limit.trusted-proxies.");
            }
        }
    }

    @Override
    public String toString() {
        return header + " from " + trusted;
    }
}
