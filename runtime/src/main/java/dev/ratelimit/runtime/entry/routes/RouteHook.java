package dev.ratelimit.runtime.entry.routes;

import dev.ratelimit.runtime.entry.Dispatch;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.http.HttpCalls;
import dev.ratelimit.runtime.http.HttpLayout;
import dev.ratelimit.runtime.http.RequestEnd;
import dev.ratelimit.runtime.store.Causes;
import io.quarkus.vertx.web.RouteFilter;
import io.quarkus.vertx.web.runtime.RouteHandler;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** The build makes Quarkus's {@link RouteHandler} call this in place of its own {@code invoke}. */
public final class RouteHook {
    private static final ClassValue<Set<LimitedMethod>> LIMITED = new ClassValue<>() {
        @Override
        protected Set<LimitedMethod> computeValue(Class<?> handler) {
            return HttpCalls.instance().engine().methods().all().stream()
                    .filter(method -> handler.getName().startsWith(handlerPrefix(method)))
                    .collect(Collectors.toUnmodifiableSet());
        }
    };

    private RouteHook() {}

    public static void invoke(RouteHandler handler, RoutingContext routing) {
        Set<LimitedMethod> methods = LIMITED.get(handler.getClass());
        // A failure handler that failed the request again would be called again.
        if (methods.isEmpty() || routing.failed()) {
            handler.invoke(routing);
            return;
        }
        RouteCall call = new RouteCall(routing, methods);
        call.run(Executors.callable(() -> handler.invoke(routing))).whenComplete((done, failure) -> {
            if (failure != null) {
                routing.fail(Causes.unwrap(failure));
            }
        });
    }

    /** A request to a route or a route filter. Its scope is the HTTP request's. */
    private static final class RouteCall extends Dispatch {

        private final RoutingContext routing;

        /** The route's method, and any overloads of it. */
        private final Set<LimitedMethod> methods;

        RouteCall(RoutingContext routing, Set<LimitedMethod> methods) {
            this.routing = routing;
            this.methods = methods;
            open(HttpCalls.instance().of(routing).scope());
        }

        @Override
        public boolean matches(LimitedMethod limited, Method method) {
            return methods.contains(limited)
                    && (limited.spec().endpoint() || method.isAnnotationPresent(RouteFilter.class));
        }

        /** A preflight is free, but not as a way to run a route that does the same for every HTTP method. */
        @Override
        public boolean isPaid(LimitedMethod limited) {
            return HttpLayout.isPreflight(routing.request())
                    && (!limited.spec().endpoint()
                            || Set.of(HttpMethod.OPTIONS)
                                    .equals(routing.currentRoute().methods()));
        }

        /** Asking for the user may have made lazy authentication answer the request. */
        @Override
        public boolean isUnwanted() {
            return RequestEnd.isClosed(routing) || routing.response().ended();
        }
    }

    /** Quarkus names the handler that it generates after the bean's class and the method. */
    private static String handlerPrefix(LimitedMethod method) {
        String id = method.spec().id();
        return id.substring(0, id.indexOf('(')).replace("#", "_RouteHandler_") + "_";
    }
}
