package dev.ratelimit.runtime.entry.classic;

import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.EntryMethod;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.http.HttpCalls;
import dev.ratelimit.runtime.http.HttpEnd;
import dev.ratelimit.runtime.http.HttpLayout;
import dev.ratelimit.runtime.limiter.LimitRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.Response;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jboss.resteasy.core.ResteasyContext;
import org.jboss.resteasy.core.interception.jaxrs.SuspendableContainerRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * Checks a RESTEasy Classic endpoint after the application's request filters, so that it can wait in a queue without
 * its worker. Policies that need an argument are left to the interceptor.
 */
public class ClassicChecks implements DynamicFeature {
    /** Only the filter that opens an event stream comes later. */
    private static final int PRIORITY = Integer.MAX_VALUE - 1;

    @Override
    public void configure(ResourceInfo resource, FeatureContext context) {
        context.register(new Check(resource.getResourceClass(), resource.getResourceMethod()), PRIORITY);
        context.register(new StatusFilter(), Integer.MIN_VALUE);
    }

    /** The last response filter. RESTEasy may write no head to a client who has left. */
    public static final class StatusFilter implements ContainerResponseFilter {

        @Override
        public void filter(ContainerRequestContext request, ContainerResponseContext response) {
            HttpEnd end = HttpEnd.ifAwaited(ResteasyContext.getContextData(RoutingContext.class));
            if (end != null) {
                end.answering(response.getStatus());
            }
        }
    }

    private record Endpoint(LimitedMethod method, boolean free) implements EntryMethod {

        @Override
        public boolean matches(LimitedMethod limited, Method invoked) {
            return limited.spec().endpoint() && method.isNamed(invoked.getName());
        }

        @Override
        public boolean isPaid(LimitedMethod limited) {
            return free;
        }
    }

    /** Public, because RESTEasy looks into it. */
    public record Check(Class<?> type, Method method) implements ContainerRequestFilter {

        @Override
        public void filter(ContainerRequestContext request) {
            HttpCalls calls = HttpCalls.instance();
            Engine engine = calls.engine();
            LimitedMethod limited = engine.methods().find(type, method);
            if (limited == null) {
                return;
            }
            HttpCall call = calls.currentCall();
            if (call == null) {
                return;
            }
            calls.readAsRest(call);
            CallScope scope = call.scope();
            boolean free = HttpLayout.isPreflight(call.request().request());
            scope.expect(new Endpoint(limited, free));
            List<LimitRequest> requests = free ? List.of() : limited.requestsWithoutArguments(scope);
            if (!Admission.mayWait(requests)) {
                engine.admission().await(scope, requests);
                return;
            }
            CompletableFuture<@Nullable RuntimeException> answer =
                    engine.admission().start(scope, requests);
            if (answer.isDone()) {
                Admission.throwIfAny(answer.join());
            } else {
                SuspendableContainerRequestContext suspended = (SuspendableContainerRequestContext) request;
                suspended.suspend();
                answer.thenAcceptAsync(failure -> resume(suspended, failure), call.executor());
            }
        }

        private static void resume(SuspendableContainerRequestContext request, @Nullable Throwable failure) {
            if (failure == null) {
                request.resume();
            } else if (failure instanceof CancellationException) {
                // Nobody reads this answer, but sending one is what ends the request scope.
                request.abortWith(
                        Response.status(Response.Status.SERVICE_UNAVAILABLE).build());
            } else {
                request.resume(failure);
            }
        }
    }
}
