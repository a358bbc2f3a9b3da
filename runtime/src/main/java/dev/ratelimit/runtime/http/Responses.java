package dev.ratelimit.runtime.http;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** Answers a request that no REST implementation is handling. */
public final class Responses {
    private Responses() {}

    public static void send(RoutingContext routing, int status, String mediaType, @Nullable Buffer body) {
        // An unread body would hold up the next request on the connection.
        if (!routing.request().isEnded()) {
            routing.request().resume();
        }
        routing.response().setStatusCode(status).putHeader(HttpHeaders.CONTENT_TYPE, mediaType);
        if (body == null) {
            routing.end();
        } else {
            routing.end(body);
        }
    }
}
