package dev.ratelimit.runtime.caller.address;

import io.vertx.core.net.SocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the caller behind trusted proxies. All requests share one instance. */
public final class Proxies {
    /** Stands for the other end of a Unix domain socket, which has no address. */
    private static final String UNIX = "a Unix domain socket";

    private final List<AddressRange> trusted;
    private final int hops;
    private final boolean trustsAnyone;
    private final String header;
    private final boolean rfc7239;
    private final IgnoredHeaders ignored;

    /**
     * @param hops how many proxies are trusted whatever their addresses, instead of those in {@code trusted}
     * @param unix whether a Unix domain socket's peer is trusted even if nobody else is
     */
    public Proxies(List<AddressRange> trusted, int hops, boolean unix, String header) {
        this.trusted = List.copyOf(trusted);
        this.hops = hops;
        this.trustsAnyone = !trusted.isEmpty() || hops > 0 || unix;
        this.header = header;
        this.rfc7239 = header.equalsIgnoreCase(IgnoredHeaders.FORWARDED);
        this.ignored = new IgnoredHeaders(header, trustsAnyone);
    }

    /** As {@link #caller}, from the other end of a connection of any kind. Null if the caller has no address. */
    public @Nullable Address callerBehind(@Nullable SocketAddress socket, Function<String, List<String>> headers) {
        Address peer = socket == null || socket.hostAddress() == null ? null : Address.parse(socket.hostAddress());
        if (peer != null) {
            return caller(peer, headers);
        }
        if (socket == null || !socket.isDomainSocket()) {
            return null;
        }
        if (!trustsAnyone) {
            ignored.check(UNIX, headers);
            return null;
        }
        return forwarded(headers);
    }

    /**
     * @param peer the other end of the connection
     * @param headers gives the lines of the named header in order, whatever its letter case; empty if there are none
     */
    public Address caller(Address peer, Function<String, List<String>> headers) {
        if (hops == 0 && !trusts(peer)) {
            ignored.check(peer, headers);
            return peer;
        }
        return Objects.requireNonNullElse(forwarded(headers), peer);
    }

    /**
     * The entry that the first trusted proxy has written. By addresses, that is the first from the right that is not trusted; where the entries run
     * out, or one is no address, it is the last proxy reached. Null stands for the peer.
     */
    private @Nullable Address forwarded(Function<String, List<String>> headers) {
        Hops entries = new Hops(headers.apply(header), rfc7239);
        if (hops > 0) {
            for (int i = 1; i < hops; i++) {
                entries.previous();
            }
            return entries.previous();
        }
        Address proxy = null;
        for (Address hop = entries.previous(); hop != null; hop = entries.previous()) {
            if (!trusts(hop)) {
                return hop;
            }
            proxy = hop;
        }
        return proxy;
    }

    private boolean trusts(Address address) {
        for (AddressRange range : trusted) {
            if (range.contains(address)) {
                return true;
            }
        }
        return false;
    }
}
