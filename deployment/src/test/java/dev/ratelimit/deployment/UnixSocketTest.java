package dev.ratelimit.deployment;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import io.netty.util.Version;
import io.quarkus.maven.dependency.ArtifactDependency;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The test is the proxy on the application's Unix domain socket. Quarkus needs Netty's native transport for one. */
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class UnixSocketTest {
    private static final String SOCKET = "target/application.sock";

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .default.per-key=1/h
            quarkus.rate-limit.trusted-proxies=unix
            quarkus.vertx.prefer-native-transport=true
            quarkus.http.domain-socket-enabled=true
            quarkus.http.domain-socket=%s
            """.formatted(SOCKET))
            .setForcedDependencies(List.of(new ArtifactDependency(
                    "io.netty",
                    "netty-transport-native-epoll",
                    "linux-x86_64",
                    "jar",
                    Version.identify().get("netty-common").artifactVersion())));

    @Path("/limited")
    public static class Resource {
        @GET
        @RateLimited
        public void get() {}
    }

    private static String request(String client) {
        return "GET /limited HTTP/1.0\r\nX-Forwarded-For: " + client;
    }

    private static String answerOnSocket(String client) throws IOException {
        try (SocketChannel socket = SocketChannel.open(UnixDomainSocketAddress.of(SOCKET))) {
            socket.write(US_ASCII.encode(request(client) + "\r\n\r\n"));
            return new String(Channels.newInputStream(socket).readAllBytes(), US_ASCII);
        }
    }

    @Test
    @Timeout(60)
    void eachClientBehindTheSocketHasItsOwnBucket() throws IOException {
        assertThat(answerOnSocket("192.0.2.1")).startsWith("HTTP/1.0 204");
        assertThat(answerOnSocket("192.0.2.1")).startsWith("HTTP/1.0 429");
        assertThat(answerOnSocket("192.0.2.2")).startsWith("HTTP/1.0 204");
    }

    @Test
    void aPeerOnTcpIsNotTrusted() throws IOException {
        assertThat(Apps.status(Apps.send(request("192.0.2.3")))).isEqualTo(204);
        assertThat(Apps.status(Apps.send(request("192.0.2.4")))).isEqualTo(429);
    }
}
