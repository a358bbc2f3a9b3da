package dev.ratelimit.runtime.admin.http;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.paths.PathFilters;
import dev.ratelimit.runtime.http.HttpLayout;
import io.quarkus.arc.Arc;
import io.quarkus.vertx.http.ManagementInterface;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jspecify.annotations.Nullable;

/**
 * Puts the routes under the non-application root, or on the management interface. Whether they exist is known only at run
 * time, so without {@code admin.role} the handlers pass every request on. In dev mode they are also where the Dev UI is, without a login.
 */
@Singleton
public class AdminMount {
    /** The order of the check for {@code count=failures}. Quarkus's filters do not reach every router. */
    public static final int BEFORE_AUTHENTICATION = -PathFilters.BEFORE_AUTHENTICATION;

    private final @Nullable Router withLogin;
    final Handler<RoutingContext> beforeAuthentication;
    final Handler<RoutingContext> routes;
    final Handler<RoutingContext> failures;

    AdminMount(Engine engine, PathFilters paths, Vertx vertx, AdminAccess access, Instance<DevAccess> dev) {
        withLogin = engine.settings().adminRole() == null ? null : AdminRoutes.router(vertx, engine, access::check);
        Router router = withLogin;
        if (dev.isResolvable()) {
            router = AdminRoutes.router(vertx, engine, AdminAccess::checkInDevMode);
            router.route().order(-1).handler(dev.get());
        }
        beforeAuthentication = withLogin != null ? paths::beforeAuthentication : RoutingContext::next;
        routes = router != null ? router::handleContext : RoutingContext::next;
        failures = router != null ? AdminRoutes::failed : RoutingContext::next;
    }

    static AdminMount current() {
        return Arc.container().instance(AdminMount.class).get();
    }

    /** A route that the build adds there would open the management port even while administration is off. */
    void onManagementInterface(@Observes ManagementInterface management) {
        if (withLogin != null) {
            String path = HttpLayout.adminOnManagement(ConfigProvider.getConfig()) + "/*";
            management.router().route(path).order(BEFORE_AUTHENTICATION).handler(beforeAuthentication);
            management.router().route(path).handler(withLogin::handleContext).failureHandler(failures);
        }
    }
}
