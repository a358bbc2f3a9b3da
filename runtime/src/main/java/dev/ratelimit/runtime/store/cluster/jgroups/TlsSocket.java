package dev.ratelimit.runtime.store.cluster.jgroups;

import static java.util.Objects.requireNonNull;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * A connection to another node, whose streams are encrypted. It is not a plain {@link SSLSocket} for two reasons. In TLS
 * 1.3 a node hears that its certificate was refused only when it first reads, where JGroups would not name the peer. And closing an
 * {@code SSLSocket} writes to the peer, which may be frozen.
 *
 * <p>The thread that connects or accepts it also starts TLS, before any other thread has it.
 */
final class TlsSocket extends Socket {
    static final int HANDSHAKE_MILLIS = 3_000;

    private final MutualTls owner;

    /** Null only while TLS itself fetches the plain streams. */
    private volatile @Nullable SSLSocket tls;

    private String peer = "";

    TlsSocket(MutualTls owner) {

        this.owner = owner;
    }

    @Override
    public void connect(SocketAddress address, int timeoutMillis) throws IOException {
        super.connect(address, timeoutMillis);
        peer = getInetAddress().getHostAddress() + ":" + getPort();
        startTls(true);
    }

    /** The port of an incoming connection says nothing. */
    void accepted() throws IOException {
        peer = getInetAddress().getHostAddress();
        startTls(false);
    }

    /** The timeout is for a peer that connects and then falls silent. */
    private void startTls(boolean client) throws IOException {
        try {
            SSLSocket layer = owner.material().over(this, client);
            tls = layer;
            setSoTimeout(HANDSHAKE_MILLIS);
            layer.startHandshake();
            setSoTimeout(0);
            owner.opened(this);
        } catch (IOException e) {
            close();
            throw explained(e);
        }
    }

    @Override
    public InputStream getInputStream() throws IOException {
        SSLSocket layer = tls;
        if (layer == null) {
            return super.getInputStream();
        }
        return new FilterInputStream(layer.getInputStream()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                try {
                    return super.read(bytes, offset, length);
                } catch (SSLException e) {
                    throw explained(e);
                }
            }
        };
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        SSLSocket layer = tls;
        return layer == null ? super.getOutputStream() : layer.getOutputStream();
    }

    void closeIfRevoked(TlsMaterial material) throws IOException {
        try {
            material.checkNotRevoked(requireNonNull(tls).getSession().getPeerCertificates());
        } catch (CertificateException | SSLException e) {
            owner.warn(peer, e);
            close();
        }
    }

    /** Logs what TLS itself objects to, as opposed to a connection that ends. JGroups is silent about what this returns. */
    private IOException explained(IOException failure) {
        if (!(failure instanceof SSLException)) {
            return failure;
        }
        if (!(failure.getCause() instanceof IOException)) {
            owner.warn(peer, failure);
        }
        return new SocketException(failure.toString());
    }
}
