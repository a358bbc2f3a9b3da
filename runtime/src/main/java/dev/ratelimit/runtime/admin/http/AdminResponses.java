package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.RateLimitAdminException;
import dev.ratelimit.runtime.http.Problem;
import dev.ratelimit.runtime.http.Responses;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;

/** Writes the answers of the routes. */
final class AdminResponses {
    private static final String CONTENT_POLICY = "default-src 'none'; script-src 'self'; style-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private AdminResponses() {}

    static void send(RoutingContext routing, int status, String mediaType, Buffer body) {

        routing.response()
                .putHeader("Content-Security-Policy", CONTENT_POLICY)
                .putHeader("X-Frame-Options", "DENY")
                .putHeader("X-Content-Type-Options", "nosniff")
                .putHeader("Cache-Control", "no-store");
        Responses.send(routing, status, mediaType, body);
    }

    static void json(RoutingContext routing, Object value) {
        send(routing, 200, "application/json", Json.encodeToBuffer(value));
    }

    static void problem(RoutingContext routing, int status, String detail) {
        problem(routing, new RateLimitAdminException(status, null, detail));
    }

    static void problem(RoutingContext routing, RateLimitAdminException rejected) {
        JsonObject problem = JsonObject.of(
                "type", "about:blank",
                "title", HttpResponseStatus.valueOf(rejected.status()).reasonPhrase(),
                "status", rejected.status(),
                "detail", rejected.getMessage());
        rejected.field().ifPresent(field -> problem.put("field", field));
        send(routing, rejected.status(), Problem.MEDIA_TYPE, problem.toBuffer());
    }
}
