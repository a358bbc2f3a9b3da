package dev.ratelimit.runtime.entry.rest;

import dev.ratelimit.runtime.http.HttpEnd;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.CompletionCallback;
import java.util.List;
import java.util.concurrent.Flow;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/** Tells {@link HttpEnd} what Quarkus REST makes of a request. Every endpoint has these handlers, since {@code paths} may cover any. */
public class RestOutcomes implements HandlerChainCustomizer {

    @Override
    public List<ServerRestHandler> handlers(Phase phase, ResourceClass resource, ServerResourceMethod method) {
        return switch (phase) {
            case AFTER_MATCH -> List.of(RestOutcomes::follow);
            case AFTER_METHOD_INVOKE, AFTER_METHOD_INVOKE_SECOND_ROUND ->
                List.of(request -> {
                    HttpEnd end = request.getResult() instanceof Flow.Publisher ? awaitingOutcome(request) : null;
                    if (end != null) {
                        end.streams();
                    }
                });
            case AFTER_RESPONSE_CREATED ->
                List.of(request -> {
                    HttpEnd end = awaitingOutcome(request);
                    if (end != null) {
                        end.answering(request.getResponse().get().getStatus());
                    }
                });
            default -> List.of();
        };
    }

    /** Quarkus REST drops the rest of its handlers when the client leaves, and the request would then never get its status. */
    static void follow(ResteasyReactiveRequestContext request) {
        HttpEnd end = awaitingOutcome(request);
        if (end != null) {
            keepHandlers(request);
            request.registerCompletionCallback((CompletionCallback) failure -> end.finished());
        }
    }

    static void keepHandlers(ResteasyReactiveRequestContext request) {
        if (!request.serverResponse().closed()) {
            request.serverResponse().addCloseHandler(() -> {});
        }
    }

    private static @Nullable HttpEnd awaitingOutcome(ResteasyReactiveRequestContext request) {
        return HttpEnd.ifAwaited(request.unwrap(RoutingContext.class));
    }
}
