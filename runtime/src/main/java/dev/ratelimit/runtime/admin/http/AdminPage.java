package dev.ratelimit.runtime.admin.http;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.http.HttpLayout;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Serves the operator's page from the jar. */
final class AdminPage {
    private static final List<String> SCRIPTS = List.of(
            "page.js",
            "api.js",
            "dom.js",
            "actions.js",
            "rows.js",
            "chart.js",
            "overview.js",
            "policy.js",
            "lockouts.js",
            "caller.js",
            "changes.js",
            "uPlot.esm.js");

    private AdminPage() {}

    static void addTo(Router router) {
        String page = read("page.html");
        // A route for "/" would not match the root without its last slash on every router.
        router.get().handler(routing -> {
            if (!(routing.mountPoint() + "/").startsWith(routing.normalizedPath())) {
                routing.next();
                return;
            }
            // Links are relative, so that they hold behind any proxy. Without the last slash they start one level up.
            String base = routing.normalizedPath().endsWith("/") ? "" : HttpLayout.ADMIN + "/";
            send(routing, "text/html", page.replace("${base}", base));
        });
        add(router, "page.css", "text/css");
        add(router, "uPlot.min.css", "text/css");
        SCRIPTS.forEach(script -> add(router, script, "text/javascript"));
    }

    private static void add(Router router, String file, String mediaType) {
        String text = read(file);
        router.get("/" + file).handler(routing -> send(routing, mediaType, text));
    }

    private static void send(RoutingContext routing, String mediaType, String text) {
        AdminResponses.send(routing, 200, mediaType + "; charset=utf-8", Buffer.buffer(text));
    }

    private static String read(String file) {
        try (InputStream in = requireNonNull(AdminPage.class.getResourceAsStream(file), file)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
