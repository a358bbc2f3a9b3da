package dev.ratelimit.runtime.store.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.cluster.jgroups.MutualTls;
import dev.ratelimit.runtime.store.cluster.jgroups.TlsMaterial;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Self-signed identities, made with the JDK's keytool. */
public final class Certificates {

    private static final String PASSWORD = "for-tests";

    private Certificates() {}

    static KeyStore create(Path directory, String name)
            throws IOException, InterruptedException, GeneralSecurityException {
        Path file = directory.resolve(name + ".p12");
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Process process = new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=" + name,
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        file.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    }

    /** With a null identity, it has no certificate to show. */
    public static MutualTls tls(KeyStore identity, KeyStore trusted) throws GeneralSecurityException, IOException {

        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(identity, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        return new MutualTls(new TlsMaterial(
                keys.getKeyManagers(),
                (X509TrustManager) trust.getTrustManagers()[0],
                List.of(),
                List.of("TLSv1.3"),
                List.of()));
    }
}
