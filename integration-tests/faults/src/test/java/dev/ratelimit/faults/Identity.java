package dev.ratelimit.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.harness.NodeSpec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A self-signed certificate with its key, made and configured as the manual says. */
record Identity(Path directory) {
    private static final Path MANUAL = Path.of("../../docs/operations/cluster.md");
    private static final String TLS = "quarkus.tls.limiter.";

    static Identity create(String name) throws IOException, InterruptedException {
        Path directory = Files.createTempDirectory(Path.of("target"), name).toAbsolutePath();
        Identity identity = new Identity(directory);
        identity.renew();
        return identity;
    }

    /** Replaces both files. */
    void renew() throws IOException, InterruptedException {
        run(block("sh", "openssl req").replace("CN=limiter", "CN=" + directory.getFileName()));
    }

    /** A node that shows this certificate, and trusts only it. */
    NodeSpec node() throws IOException {
        NodeSpec spec = NodeSpec.standard().withFlag("-Xmx96m");
        for (String property : block("properties", TLS).lines().toList()) {
            spec = spec.withFlag("-D" + property.replace("/etc/limiter", directory.toString()));
        }
        return spec;
    }

    NodeSpec trusting(Identity... trusted) throws IOException {
        return node().withProperty(
                        TLS + "trust-store.pem.certs",
                        Stream.of(trusted)
                                .map(each -> each.directory + "/tls.crt")
                                .collect(Collectors.joining(",")));
    }

    /** Returns a revocation list that has this certificate. */
    Path revoke() throws IOException, InterruptedException {
        Files.writeString(
                directory.resolve("ca.conf"), "[ca]\ndefault_ca=own\n[own]\ndatabase=index\ndefault_md=sha256\n");
        Files.writeString(directory.resolve("index"), "");
        String ca = "openssl ca -config ca.conf -keyfile tls.key -cert tls.crt ";
        run(ca + "-revoke tls.crt && " + ca + "-gencrl -crldays 1 -out revoked.crl");
        return directory.resolve("revoked.crl");
    }

    /** Shakes hands with a node, and returns what openssl says of it. */
    String connect(String member, String options) throws IOException, InterruptedException {
        return run("openssl s_client -brief -cert tls.crt -key tls.key -connect " + member + " " + options
                + " < /dev/null || true");
    }

    private String run(String command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder("sh", "-c", command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }

    private static String block(String language, String text) throws IOException {
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(Files.readString(MANUAL))
                .results()
                .map(match -> match.group(1))
                .filter(block -> block.contains(text))
                .findFirst()
                .orElseThrow();
    }
}
