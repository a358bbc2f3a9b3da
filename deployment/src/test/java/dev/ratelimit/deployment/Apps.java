package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;

import io.quarkus.builder.Version;
import io.quarkus.maven.dependency.Dependency;
import io.quarkus.test.QuarkusUnitTest;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.asset.StringAsset;

/** Small applications for tests, and ways to call them. A test's nested classes are its application. */
public final class Apps {

    private Apps() {}

    /** Lines that start with a dot are under {@code quarkus.rate-limit.policies}. */
    static QuarkusUnitTest app(String properties, String... extensions) {
        return app(properties, Stream.of(extensions), Apps.class);
    }

    /** The same with Quarkus Security and {@link Logins}. */
    static QuarkusUnitTest withLogins(String properties, String... extensions) {
        return app(
                properties,
                Stream.concat(Stream.of("quarkus-security"), Stream.of(extensions)),
                Apps.class,
                Logins.class);
    }

    private static QuarkusUnitTest app(String properties, Stream<String> extensions, Class<?>... classes) {
        return new QuarkusUnitTest()
                .withApplicationRoot(jar -> jar.addClasses(classes)
                        .addAsResource(new StringAsset(expand(properties)), "application.properties"))
                .setForcedDependencies(extensions
                        .map(name -> Dependency.of("io.quarkus", name, Version.getVersion()))
                        .toList());
    }

    static String expand(String properties) {
        return properties.replaceAll("(?m)^\\.", "quarkus.rate-limit.policies.");
    }

    static List<Integer> statuses(int calls, String path) {
        return statuses(calls, i -> given(), path);
    }

    static List<Integer> statuses(int calls, IntFunction<RequestSpecification> request, String path) {
        return IntStream.range(0, calls)
                .mapToObj(i -> request.apply(i).get(path).statusCode())
                .toList();
    }

    /** Sends a request as written, which an HTTP client would tidy up, and leaves the connection open. */
    static Socket send(String head) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), io.restassured.RestAssured.port);
        socket.setSoTimeout(30_000);
        socket.getOutputStream().write((head + "\r\nHost: localhost\r\n\r\n").getBytes(StandardCharsets.ISO_8859_1));
        return socket;
    }

    static int status(Socket socket) throws IOException {
        try (socket) {
            return Integer.parseInt(
                    new String(socket.getInputStream().readNBytes(12), StandardCharsets.ISO_8859_1).substring(9));
        }
    }

    static String messages(Throwable failure) {
        return failure == null ? "" : failure.getMessage() + "\n" + messages(failure.getCause());
    }

    static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
