package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.runtime.engine.Engine;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.annotations.Recorder;
import io.quarkus.runtime.configuration.ConfigurationException;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;

/** What the build leaves for start-up to do about administration. It loads without the HTTP extension. */
@Recorder
public class AdminRecorder {
    public Handler<RoutingContext> beforeAuthentication() {
        return routing -> AdminMount.current().beforeAuthentication.handle(routing);
    }

    public Handler<RoutingContext> routes() {
        return routing -> AdminMount.current().routes.handle(routing);
    }

    public Handler<RoutingContext> failures() {
        return routing -> AdminMount.current().failures.handle(routing);
    }

    /** @param needed even without a role: the application injects {@code RateLimitAdmin}, or runs in dev mode */
    public void start(boolean hasHttp, boolean needed) {
        Engine engine = Arc.container().instance(Engine.class).get();
        String role = engine.settings().adminRole();
        if (role != null && !hasHttp) {
            throw new ConfigurationException("quarkus.rate-limit.admin.role=" + role
                    + ": the application has no HTTP server. Add the extension io.quarkus:quarkus-vertx-http,"
                    + " or remove the property and inject RateLimitAdmin");
        }
        if (needed) {
            engine.administration().countCalls();
        }
    }
}
