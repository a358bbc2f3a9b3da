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

    /** @param injected whether the application injects {@code RateLimitAdmin} */
    public void start(boolean hasHttp, boolean injected) {
        Engine engine = Arc.container().instance(Engine.class).get();
        String role = engine.settings().adminRole();
        if (role != null && !hasHttp) {
            throw new ConfigurationException("quarkus.rate-limit.admin.role=" + role
                    + ": the application has no HTTP server. Add the extension io.quarkus:quarkus-vertx-http,"
                    + " or remove the property and inject RateLimitAdmin");
        }
        if (injected) {
            engine.administration().countCalls();
        }
    }
}
