package dev.ratelimit.runtime.http;

import io.vertx.ext.web.RoutingContext;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;

/** Notes that a Quarkus REST endpoint has thrown, which a {@code paths} policy cannot tell from the mapped status. */
public class RestFailures implements ServerRestHandler {

    @Override
    public void handle(ResteasyReactiveRequestContext request) {
        Exchange exchange = Exchange.ifAny(request.unwrap(RoutingContext.class));
        if (exchange != null) {
            exchange.failed();
        }
    }
}
