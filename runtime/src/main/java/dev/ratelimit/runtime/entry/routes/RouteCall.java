package dev.ratelimit.runtime.entry.routes;

import dev.ratelimit.runtime.entry.EntryCall;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.http.HttpCallContext;
import dev.ratelimit.runtime.http.RequestEnd;
import dev.ratelimit.runtime.limiter.LimitResult;
import io.quarkus.vertx.web.Route;
import io.quarkus.vertx.web.RouteFilter;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A request to a route or a route filter. It is charged, judged and ended as a request to a REST endpoint is. */
final class RouteCall extends EntryCall {
    private final HttpCallContext http;
    private final Set<LimitedMethod> methods;

    /** @param methods the route's method, and any overloads of it */
    RouteCall(HttpCallContext http, Set<LimitedMethod> methods) {
        super(http, http.charges());
        this.http = http;
        this.methods = methods;
    }

    /** A filter's request may go on to a REST endpoint. */
    @Override
    public boolean isEndpoint(LimitedMethod limited, Method method) {
        return limited.spec().endpoint()
                || (methods.contains(limited)
                        && (method.getAnnotationsByType(Route.class).length > 0
                                || method.isAnnotationPresent(RouteFilter.class)));
    }

    /** Asking for the user may have made lazy authentication answer the request. */
    @Override
    public boolean isAbandoned() {
        return RequestEnd.isClosed(http.request()) || http.request().response().ended();
    }

    @Override
    public void note(LimitResult result, boolean endpoint) {
        http.note(result, endpoint);
    }

    @Override
    public void abandon() {
        http.abandon();
    }

    @Override
    public void watchEnd() {
        http.watchEnd();
    }

    @Override
    public void cancelOnDisconnect(CompletableFuture<?> waiting) {
        http.cancelOnDisconnect(waiting);
    }
}
