package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.RestAssured;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real NGINX in front, with the manual's settings. Its clients come from different loopback addresses. */
class BehindNginxTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.app("""
            .default.per-key=1/h
            quarkus.rate-limit.trusted-hops=1
            """);

    private static final String CONFIGURATION = """
            daemon off; master_process off; pid nginx.pid; lock_file nginx.lock; error_log stderr crit;
            events {}
            http {
                client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
                access_log off;
                server {
                    listen 127.0.0.1:%d;
                    location / {
                        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
                        proxy_pass http://127.0.0.1:%d;
                    }
                }
            }
            """;

    @Path("/limited")
    public static class Resource {
        @GET
        @RateLimited
        public void get() {}
    }

    private static int status(int port, String from, String forged) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port, InetAddress.getByName(from), 0);
        socket.getOutputStream()
                .write(("GET /limited HTTP/1.0\r\nX-Forwarded-For: " + forged + "\r\n\r\n")
                        .getBytes(StandardCharsets.US_ASCII));
        return Apps.status(socket);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void eachClientHasItsOwnBucketWhateverItClaims() throws Exception {
        File nginx = new File("/usr/sbin/nginx");
        assumeTrue(nginx.canExecute() || Boolean.getBoolean("nginx.required"), "nginx is not installed");
        java.nio.file.Path directory =
                Files.createTempDirectory(java.nio.file.Path.of("target").toAbsolutePath(), "nginx");
        int port = Apps.freePort();
        Files.writeString(directory.resolve("nginx.conf"), CONFIGURATION.formatted(port, RestAssured.port));
        Process proxy = new ProcessBuilder(
                        nginx.getPath(), "-p", directory.toString(), "-c", "nginx.conf", "-e", "stderr")
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();
        try {
            await().ignoreExceptions().until(() -> status(port, "127.0.0.2", "192.0.2.1") == 204);

            assertThat(status(port, "127.0.0.2", "192.0.2.2")).isEqualTo(429);
            assertThat(status(port, "127.0.0.3", "127.0.0.2")).isEqualTo(204);
        } finally {
            proxy.destroy();
        }
    }
}
