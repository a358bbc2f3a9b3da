package dev.ratelimit.runtime.entry.rest;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.http.RestLayer;
import io.quarkus.resteasy.reactive.server.runtime.ResteasyReactiveRecorder;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.SecurityContext;
import org.jboss.resteasy.reactive.common.util.CookieParser;
import org.jboss.resteasy.reactive.server.core.CurrentRequestManager;
import org.jboss.resteasy.reactive.server.core.Deployment;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.vertx.VertxResteasyReactiveRequestContext;
import org.jspecify.annotations.Nullable;

/** What Quarkus REST knows of a request: the user that a filter has set, its exception mappers, its response. */
@Singleton
public class QuarkusRestLayer implements RestLayer {

    @Override
    public @Nullable SecurityContext securityContext() {
        ResteasyReactiveRequestContext request = CurrentRequestManager.get();
        return request == null || !request.isSecurityContextSet() ? null : request.getSecurityContext();
    }

    @Override
    public Parameters parameters(RoutingContext routing, boolean inScope) {
        ResteasyReactiveRequestContext request = inScope ? CurrentRequestManager.get() : null;
        return source -> switch (source.kind()) {
            case QUERY -> routing.queryParams().get(source.name());
            case COOKIE -> Parameters.lastCookie(routing, source.name(), CookieParser::parseCookies);
            default -> request == null ? null : request.getPathParameter(source.name(), false);
        };
    }

    @Override
    public boolean isServing() {
        return CurrentRequestManager.get() != null;
    }

    @Override
    public Runnable finishHead() {
        return finishHead(CurrentRequestManager.get());
    }

    @Override
    public boolean map(RoutingContext routing, RateLimitExceededException refused) {
        Deployment deployment = ResteasyReactiveRecorder.getCurrentDeployment();
        if (deployment == null) {
            return false;
        }
        ResteasyReactiveRequestContext request = deployment
                .getRequestContextFactory()
                .createContext(
                        deployment,
                        routing,
                        deployment.getThreadSetupAction(),
                        deployment.getAbortHandlerChain(),
                        deployment.getAbortHandlerChain());

        request.handleException(refused);
        request.run();
        return true;
    }

    static Runnable finishHead(@Nullable ResteasyReactiveRequestContext request) {
        return () -> {
            if (request instanceof VertxResteasyReactiveRequestContext onVertx) {
                onVertx.handle(null);
                onVertx.setPreCommitListener(null);
            }
        };
    }
}
