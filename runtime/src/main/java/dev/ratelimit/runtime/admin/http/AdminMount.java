package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.paths.PathFilters;
import dev.ratelimit.runtime.http.HttpLayout;
import io.quarkus.arc.Arc;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/**
 * Puts the routes under the non-application root, or on the management interface. Whether they exist is known only at run
 * time, so without {@code admin.role} the handlers pass every request on.
 */
@Singleton
public class AdminMount {
    /** The order of the check for {@code count=failures}. Quarkus's filters do not reach every router. */
    public static final int BEFORE_AUTHENTICATION = -PathFilters.BEFORE_AUTHENTICATION;

    private final PathFilters paths;
    private final @Nullable Router routes;

    AdminMount(Engine engine, PathFilters paths, Vertx vertx, AdminAccess access) {
        this.paths = paths;
        this.routes = engine.settings().adminRole() == null ? null : AdminRoutes.router(vertx, engine, access);
    }

    static AdminMount current() {
        return Arc.container().instance(AdminMount.class).get();
    }

    void beforeAuthentication(RoutingContext routing) {
        if (routes == null) {
            routing.next();
        } else {
            paths.beforeAuthentication(routing);
        }
    }

    void failed(RoutingContext routing) {
        if (routes == null) {
            routing.next();
        } else {
            AdminRoutes.failed(routing);
        }
    }

    void handle(RoutingContext routing) {
        if (routes == null) {
            routing.next();
        } else {
            routes.handleContext(routing);
        }
    }

    /** A route that the build adds there would open the management port even while administration is off. */
    void onManagementInterface(@Observes ManagementInterface management) {
        if (routes != null) {
            String path = HttpLayout.adminOnManagement(ConfigProvider.getConfig()) + "/*";
            management.router().route(path).order(BEFORE_AUTHENTICATION).handler(this::beforeAuthentication);
            management.router().route(path).handler(this::handle).failureHandler(AdminRoutes::failed);
        }
    }
}
