package dev.ratelimit.runtime.store.cluster.jgroups;

import java.net.SocketException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import org.jboss.logging.Logger;
import org.jgroups.util.DefaultSocketFactory;
import org.jgroups.util.SocketFactory;

/** Sockets on which both ends must show a trusted certificate. */
final class MutualTls {

    static final int HANDSHAKE_MILLIS = 3_000;

    private MutualTls() {}

    static SocketFactory sockets(SSLContext context) {
        DefaultSocketFactory factory = new DefaultSocketFactory(context);
        factory.setServerSocketConfigurator(socket -> ((SSLServerSocket) socket).setNeedClientAuth(true));
        factory.setSocketConfigurator(socket -> limitHandshake((SSLSocket) socket));
        return factory;
    }

    /**
     * JGroups would wait for ever for a peer that accepts and then falls silent, and meanwhile turn away that peer's own
     * connections. The listener runs on its own thread, so the first read may still have the timeout; at worst that
     * closes a connection nobody answered on, and the next message opens another.
     */
    private static void limitHandshake(SSLSocket socket) {
        setReadTimeout(socket, HANDSHAKE_MILLIS);
        socket.addHandshakeCompletedListener(event -> setReadTimeout(socket, 0));
    }

    private static void setReadTimeout(SSLSocket socket, int millis) {
        try {
            socket.setSoTimeout(millis);
        } catch (SocketException e) {
            Logger.getLogger(MutualTls.class).trace("The socket is already closed", e);
        }
    }
}
