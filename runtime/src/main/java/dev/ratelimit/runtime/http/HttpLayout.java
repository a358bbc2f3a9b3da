package dev.ratelimit.runtime.http;

import io.quarkus.runtime.LaunchMode;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/**
 * The paths of the application that rules have to know about. None ends with a slash.
 *
 * @param formLogin the ending that makes a POST a form login; null without form authentication
 * @param operational health, metrics and administration
 */
public record HttpLayout(String root, @Nullable String formLogin, List<String> operational) {

    /** The path of administration, under the non-application root. */
    public static final String ADMIN = "rate-limit";

    public static HttpLayout of(Config config) {
        String root = under("", "/" + text(config, "quarkus.http.root-path", "/"));
        String own = under(root, text(config, "quarkus.http.non-application-root-path", "q"));
        boolean form = config.getOptionalValue("quarkus.http.auth.form.enabled", Boolean.class)
                .orElse(false);
        List<String> operational = new ArrayList<>(List.of(
                under(own, text(config, "quarkus.smallrye-health.root-path", "health")),
                under(own, text(config, "quarkus.micrometer.export.prometheus.path", "metrics"))));
        if (!text(config, "quarkus.rate-limit.admin.role", "").isBlank()
                || LaunchMode.current() == LaunchMode.DEVELOPMENT) {
            operational.addAll(List.of(under(own, ADMIN), adminOnManagement(config)));
        }
        return new HttpLayout(
                root,
                form ? under("", text(config, "quarkus.http.auth.form.post-location", "/j_security_check")) : null,
                List.copyOf(operational));
    }

    /** Where administration is on the management interface. */
    public static String adminOnManagement(Config config) {
        return under(under("", "/" + text(config, "quarkus.management.root-path", "q")), ADMIN);
    }

    /** The paths that rules are matched against. */
    public Set<String> pathsOf(RoutingContext routing) {
        HttpServerRequest request = routing.request();
        String normalized = routing.normalizedPath();
        Set<String> spellings = PathSpellings.of(Objects.requireNonNullElse(request.path(), normalized), normalized);
        if (formLogin != null && request.method().name().equals("POST") && normalized.endsWith(formLogin)) {
            Set<String> all = new HashSet<>(spellings);
            all.add(formLogin);
            all.add(root + formLogin);
            return all;
        }
        return spellings;
    }

    public boolean areOperational(Set<String> paths) {
        return paths.stream().allMatch(this::isOperational);
    }

    /** A browser sends no credentials with a preflight. One that has them is a guess in disguise. */
    public static boolean isPreflight(HttpServerRequest request) {
        return request.method().name().equals("OPTIONS")
                && request.headers().contains("Origin")
                && request.headers().contains("Access-Control-Request-Method")
                && !request.headers().contains("Authorization")
                && !request.headers().contains("Cookie");
    }

    private boolean isOperational(String path) {
        return operational.stream().anyMatch(own -> path.equals(own) || path.startsWith(own + "/"));
    }

    private static String under(String parent, String path) {
        return PathSpellings.trim((path.startsWith("/") ? path : parent + "/" + path).replace("//", "/"));
    }

    private static String text(Config config, String property, String otherwise) {
        return config.getOptionalValue(property, String.class).orElse(otherwise);
    }
}
