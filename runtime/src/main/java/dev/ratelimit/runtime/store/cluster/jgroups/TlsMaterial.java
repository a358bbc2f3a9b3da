package dev.ratelimit.runtime.store.cluster.jgroups;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CRL;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** A node's certificate, whom it trusts and how it may talk to them, as loaded at one time. */
public final class TlsMaterial {
    private final SSLSocketFactory sockets;
    private final List<? extends CRL> revocations;
    private final List<String> protocols;
    private final List<String> cipherSuites;

    /**
     * @param cipherSuites empty for the JDK's
     * @throws IllegalArgumentException if the JDK does not know a protocol or a cipher suite
     */
    public TlsMaterial(
            KeyManager[] keys,
            X509TrustManager trust,
            List<? extends CRL> revocations,
            List<String> protocols,
            List<String> cipherSuites)
            throws GeneralSecurityException, IOException {
        this.revocations = revocations;
        this.protocols = protocols;
        this.cipherSuites = cipherSuites;
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys, new TrustManager[] {new UnlessRevoked(trust)}, null);
        this.sockets = context.getSocketFactory();
        try (SSLSocket unconnected = (SSLSocket) sockets.createSocket()) {
            configure(unconnected);
        }
    }

    /** TLS over a connected socket. Closing it closes that socket. */
    SSLSocket over(Socket socket, boolean client) throws IOException {
        SSLSocket tls = (SSLSocket) sockets.createSocket(socket, null, socket.getPort(), true);
        tls.setUseClientMode(client);
        configure(tls);
        return tls;
    }

    void checkNotRevoked(Certificate[] chain) throws CertificateException {
        for (Certificate certificate : chain) {
            if (revocations.stream().anyMatch(list -> list.isRevoked(certificate))) {
                throw new CertificateException("its certificate is revoked");
            }
        }
    }

    private void configure(SSLSocket socket) {
        socket.setNeedClientAuth(true);
        socket.setEnabledProtocols(protocols.toArray(String[]::new));
        if (!cipherSuites.isEmpty()) {
            socket.setEnabledCipherSuites(cipherSuites.toArray(String[]::new));
        }
    }

    private final class UnlessRevoked implements X509TrustManager {
        private final X509TrustManager trust;

        UnlessRevoked(X509TrustManager trust) {
            this.trust = trust;
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            trust.checkClientTrusted(chain, authType);
            checkNotRevoked(chain);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            trust.checkServerTrusted(chain, authType);
            checkNotRevoked(chain);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return trust.getAcceptedIssuers();
        }
    }
}
