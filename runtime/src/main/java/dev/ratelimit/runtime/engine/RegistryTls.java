package dev.ratelimit.runtime.engine;

import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import dev.ratelimit.runtime.store.cluster.jgroups.TlsMaterial;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.quarkus.tls.CertificateUpdatedEvent;
import io.quarkus.tls.TlsConfiguration;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.SSLOptions;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.security.cert.CRL;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.X509TrustManager;
import org.jboss.logging.Logger;

/** The cluster's TLS, from a configuration in Quarkus's TLS registry. It follows the registry's reloads. */
@Singleton
public class RegistryTls {
    private static final Logger LOG = Logger.getLogger("dev.ratelimit");

    private final Map<String, MutualTls> byName = new ConcurrentHashMap<>();
    private final TlsConfigurationRegistry registry;
    private final Vertx vertx;

    RegistryTls(TlsConfigurationRegistry registry, Vertx vertx) {
        this.registry = registry;
        this.vertx = vertx;
    }

    /** Without a trust store of its own, any certificate from a public authority would be let in. */
    MutualTls open(String name) {
        String property = "quarkus.rate-limit.cluster.tls-configuration-name=" + name;
        TlsConfiguration configuration = registry.get(name)
                .filter(found -> found.getKeyStore() != null && found.getTrustStore() != null && !found.isTrustAll())
                .orElseThrow(() -> new ConfigurationException(property + ": mutual TLS needs both quarkus.tls." + name
                        + ".key-store and quarkus.tls." + name + ".trust-store, without trust-all"));
        try {
            MutualTls tls = new MutualTls(material(configuration));
            byName.put(name, tls);
            return tls;
        } catch (Exception e) {
            throw new ConfigurationException(property + ": the TLS configuration cannot be used. " + e.getMessage(), e);
        }
    }

    void reloaded(@Observes CertificateUpdatedEvent event) {
        MutualTls tls = byName.get(event.name());
        try {
            if (tls != null) {
                tls.reload(material(event.tlsConfiguration()));
            }
        } catch (Exception e) {
            LOG.warnf(
                    "The rate limit cluster keeps its old certificates, because those of '%s' cannot be used: %s",
                    event.name(), e);
        }
    }

    private TlsMaterial material(TlsConfiguration configuration) throws Exception {
        SSLOptions options = configuration.getSSLOptions();
        List<CRL> revocations = new ArrayList<>();
        for (Buffer list : options.getCrlValues()) {
            revocations.addAll(
                    CertificateFactory.getInstance("X.509").generateCRLs(new ByteArrayInputStream(list.getBytes())));
        }
        return new TlsMaterial(
                options.getKeyCertOptions().getKeyManagerFactory(vertx).getKeyManagers(),
                (X509TrustManager)
                        options.getTrustOptions().getTrustManagerFactory(vertx).getTrustManagers()[0],
                revocations,
                List.copyOf(options.getEnabledSecureTransportProtocols()),
                List.copyOf(options.getEnabledCipherSuites()));
    }
}
