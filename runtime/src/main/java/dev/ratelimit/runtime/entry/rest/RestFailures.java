package dev.ratelimit.runtime.entry.rest;

import dev.ratelimit.runtime.http.HttpCallContext;
import io.vertx.ext.web.RoutingContext;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;

/** Notes that a Quarkus REST endpoint has thrown, which a {@code paths} policy cannot tell from the mapped status. */
public class RestFailures implements ServerRestHandler {

    @Override
    public void handle(ResteasyReactiveRequestContext request) {
        HttpCallContext context = HttpCallContext.ifAny(request.unwrap(RoutingContext.class));
        if (context != null) {
            context.charges().markFailed();
        }
    }
}
