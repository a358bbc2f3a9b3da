package dev.ratelimit.runtime.store.cluster.jgroups;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.jgroups.util.DefaultSocketFactory;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Creates the transport's sockets, with or without TLS. JGroups' TCP asks for unbound ones only. Asking for any other kind
 * fails, and never gives one without TLS.
 *
 * <p>JGroups has one thread that accepts connections, and would wait there for each peer to say who it is. So {@code accept}
 * never returns a socket here. It starts a thread for each, which does the TLS handshake and passes the socket on. If too
 * many of those threads wait, the connection that has waited longest is closed.
 */
final class Sockets extends DefaultSocketFactory {
    private static final int MOST_WAITING = 256;

    interface Receiver {
        /** Reads who the peer is, and takes over the socket. It may block. */
        void accepted(Socket socket) throws Exception;
    }

    private final Queue<Socket> waiting = new ConcurrentLinkedQueue<>();
    private final @Nullable MutualTls tls;
    private final Executor newThread;
    private final Receiver receiver;

    @SuppressWarnings("NullAway")
    Sockets(@Nullable MutualTls tls, Executor newThread, Receiver receiver) {
        super(null, null);
        this.tls = tls;
        this.newThread = newThread;
        this.receiver = receiver;
    }

    @Override
    public Socket createSocket(String service) {
        return tls == null ? new Socket() : new TlsSocket(tls);
    }

    @Override
    public ServerSocket createServerSocket(String service) throws IOException {
        return new ServerSocket() {
            @Override
            public Socket accept() throws IOException {
                while (true) {
                    Socket socket = createSocket(service);
                    implAccept(socket);
                    waiting.add(socket);
                    if (waiting.size() > MOST_WAITING) {
                        Util.close(waiting.poll());
                    }
                    newThread.execute(() -> passOn(socket));
                }
            }

            @Override
            public void close() throws IOException {
                super.close();
                waiting.forEach(Util::close);
            }
        };
    }

    /** A failure is not logged here. A port check causes one, and TLS sockets log their own. */
    private void passOn(Socket socket) {
        try {
            if (socket instanceof TlsSocket encrypted) {
                encrypted.accepted();
            }
            receiver.accepted(socket);
        } catch (Exception e) {
            Util.close(socket);
        } finally {
            waiting.remove(socket);
        }
    }
}
