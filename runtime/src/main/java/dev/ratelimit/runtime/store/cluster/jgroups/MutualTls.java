package dev.ratelimit.runtime.store.cluster.jgroups;

import dev.ratelimit.runtime.time.OccasionalWarning;
import java.io.IOException;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Connections on which both ends must show a trusted certificate. The certificates can be replaced while the node runs.
 * Open connections then stay, unless the peer's certificate is revoked. One that shakes hands just as that happens is
 * checked at the next reload.
 */
public final class MutualTls {
    private final OccasionalWarning refusals = new OccasionalWarning("dev.ratelimit.store");
    private final Set<TlsSocket> open = ConcurrentHashMap.newKeySet();
    private volatile TlsMaterial material;

    public MutualTls(TlsMaterial material) {
        this.material = material;
    }

    public void reload(TlsMaterial next) throws IOException {
        material = next;
        open.removeIf(Socket::isClosed);
        for (TlsSocket socket : open) {
            socket.closeIfRevoked(next);
        }
    }

    TlsMaterial material() {
        return material;
    }

    void opened(TlsSocket socket) {
        open.removeIf(Socket::isClosed);
        open.add(socket);
    }

    /** The reason may quote a stranger's certificate. */
    void warn(String peer, Exception failure) {
        String reason = String.valueOf(failure.getMessage()).replaceAll("\\p{Cc}", "?");
        refusals.warn(
                reason.contains("Received fatal alert")
                        ? "The rate limit node at " + peer + " refuses this node's certificate or TLS settings: "
                                + reason
                        : "This node refuses the certificate or TLS settings of the rate limit node at " + peer + ": "
                                + reason,
                null);
    }
}
