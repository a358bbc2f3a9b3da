package dev.ratelimit.deployment;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.IndexView;

/**
 * Finds out whether an application may set the user in a request filter of its own. If so, a policy that needs the user
 * has to wait for the filters, and gives up being checked before a worker is taken; with any other filter it need not.
 */
final class UserSettingFilters {

    private static final DotName FILTER = DotName.createSimple("jakarta.ws.rs.container.ContainerRequestFilter");
    private static final DotName FILTER_METHOD =
            DotName.createSimple("org.jboss.resteasy.reactive.server.ServerRequestFilter");
    private static final List<String> SETTERS = List.of("setSecurityContext", "setIdentity");
    private static final List<String> FRAMEWORK = List.of("io.quarkus.", "org.jboss.", "io.smallrye.", "io.vertx.");

    private UserSettingFilters() {}

    /** A filter may leave the work to a helper, so every class of the application is searched for the call. */
    static boolean existIn(IndexView index) {
        boolean hasFilters = Stream.concat(
                        index.getAllKnownImplementations(FILTER).stream(),
                        index.getAnnotations(FILTER_METHOD).stream()
                                .map(annotation ->
                                        annotation.target().asMethod().declaringClass()))
                .anyMatch(UserSettingFilters::isApplications);
        return hasFilters
                && index.getKnownClasses().stream()
                        .filter(UserSettingFilters::isApplications)
                        .anyMatch(UserSettingFilters::namesSetter);
    }

    private static boolean isApplications(ClassInfo type) {
        return FRAMEWORK.stream().noneMatch(type.name().toString()::startsWith);
    }

    /** The name of a method that a class calls stands in its constant pool. */
    private static boolean namesSetter(ClassInfo type) {
        String resource = type.name().toString().replace('.', '/') + ".class";
        try (InputStream in = Thread.currentThread().getContextClassLoader().getResourceAsStream(resource)) {
            return in != null
                    && SETTERS.stream().anyMatch(new String(in.readAllBytes(), StandardCharsets.ISO_8859_1)::contains);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
