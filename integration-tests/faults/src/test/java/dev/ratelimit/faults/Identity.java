package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.NodeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A self-signed certificate with its key, made with the JDK's keytool. */
record Identity(Path file) {

    private static final String PASSWORD = "for-tests";

    static Identity create(String name) throws IOException, InterruptedException {
        Path file = Files.createTempDirectory(Path.of("target"), name)
                .resolve("identity.p12")
                .toAbsolutePath();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = List.of(
                keytool,
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=" + name,
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString());
        assertThat(new ProcessBuilder(command).redirectErrorStream(true).start().waitFor())
                .isZero();
        return new Identity(file);
    }

    /** A node that shows this certificate, and trusts that one. */
    NodeSpec trusting(Identity trusted) {
        return NodeSpec.standard()
                .withFlag("-Xmx96m")
                .withProperty("quarkus.rate-limit.cluster.tls-configuration-name", "nodes")
                .withProperty("quarkus.tls.nodes.key-store.p12.path", file.toString())
                .withProperty("quarkus.tls.nodes.key-store.p12.password", PASSWORD)
                .withProperty("quarkus.tls.nodes.trust-store.p12.path", trusted.file.toString())
                .withProperty("quarkus.tls.nodes.trust-store.p12.password", PASSWORD);
    }
}
