package dev.ratelimit.runtime.store.cluster;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.store.file.LoggedLines;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a node logs about connections to its cluster port that do not become members. */
class ClusterPortTest {

    @Test
    void aConnectionThatClosesWithoutAWordIsNoWarning() throws IOException {
        try (TestCluster cluster = TestCluster.start(1)) {
            assertThat(warningsAfterSending("", cluster)).isEmpty();
        }
    }

    @Test
    void aNodeWithTlsWarnsOnlyOfAPeerThatSpeaksSomethingElse(@TempDir Path directory) throws Exception {
        KeyStore ours = Certificates.create(directory, "ours");
        try (TestCluster cluster = new TestCluster(1, 100)) {
            cluster.startNode(0, cluster.settings(0, "shop", "live", Certificates.tls(ours, ours)));

            assertThat(warningsAfterSending("", cluster)).isEmpty();
            assertThat(warningsAfterSending("hello", cluster))
                    .singleElement()
                    .asString()
                    .contains("127.0.0.1");
        }
    }

    private static List<String> warningsAfterSending(String text, TestCluster cluster) throws IOException {
        try (LoggedLines log = new LoggedLines()) {
            send(text, cluster);
            // The connection is closed before its thread logs the reason.
            TestCluster.await(
                    "the connection's thread to end",
                    () -> Thread.getAllStackTraces().values().stream()
                            .flatMap(Stream::of)
                            .noneMatch(frame -> frame.getMethodName().equals("passOn")));
            return log.at("WARN");
        }
    }

    private static void send(String text, TestCluster cluster) throws IOException {
        try (Socket socket = new Socket(TestCluster.LOOPBACK, cluster.port(0))) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream().write(text.getBytes(US_ASCII));
            socket.shutdownOutput();
            socket.getInputStream().readAllBytes();
        }
    }
}
