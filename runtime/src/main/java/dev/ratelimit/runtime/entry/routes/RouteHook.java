package dev.ratelimit.runtime.entry.routes;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.Causes;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.http.HttpCallContexts;
import io.quarkus.arc.Arc;
import io.quarkus.vertx.web.runtime.RouteHandler;
import io.vertx.ext.web.RoutingContext;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** The build makes Quarkus's {@link RouteHandler} call this in place of its own {@code invoke}. */
public final class RouteHook {
    private static final ClassValue<Set<LimitedMethod>> LIMITED = new ClassValue<>() {
        @Override
        protected Set<LimitedMethod> computeValue(Class<?> handler) {
            return Arc.container().instance(Engine.class).get().methods().all().stream()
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
        HttpCallContexts contexts =
                Arc.container().instance(HttpCallContexts.class).get();
        new RouteCall(contexts.of(routing), methods)
                .dispatch(Executors.callable(() -> handler.invoke(routing)))
                .whenComplete((done, failure) -> {
                    if (failure != null) {
                        routing.fail(Causes.unwrap(failure));
                    }
                });
    }

    /** Quarkus names the handler that it generates after the bean's class and the method. */
    private static String handlerPrefix(LimitedMethod method) {
        String id = method.spec().id();
        return id.substring(0, id.indexOf('(')).replace("#", "_RouteHandler_") + "_";
    }
}
