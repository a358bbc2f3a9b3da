package dev.ratelimit.runtime.entry.classic;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.CallContext;
import dev.ratelimit.runtime.entry.ContextExecutor;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.http.HttpCallContext;
import dev.ratelimit.runtime.http.HttpCallContexts;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import io.quarkus.arc.Arc;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import jakarta.ws.rs.core.Response;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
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
    }

    /** Public, because RESTEasy looks into it. */
    public static final class Check implements ContainerRequestFilter {
        private final Class<?> type;
        private final Method method;

        Check(Class<?> type, Method method) {
            this.type = type;
            this.method = method;
        }

        @Override
        public void filter(ContainerRequestContext request) {
            Engine engine = Arc.container().instance(Engine.class).get();
            LimitedMethod limited = engine.methods().find(type, method);
            if (limited == null) {
                return;
            }
            HttpCallContexts contexts =
                    Arc.container().instance(HttpCallContexts.class).get();
            CallContext context = contexts.current();
            if (context instanceof HttpCallContext http) {
                contexts.readAsRest(http);
            }
            List<LimitRequest> requests = limited.requestsWithoutArguments();
            if (!Admission.mayWait(requests)) {
                engine.admission().await(requests, context, true);
                return;
            }
            CompletableFuture<LimitResult> result = engine.admission().start(requests, context, true);
            if (!result.isDone() || result.isCompletedExceptionally()) {
                SuspendableContainerRequestContext suspended = (SuspendableContainerRequestContext) request;
                suspended.suspend();
                result.whenCompleteAsync(
                        (done, failure) -> resume(suspended, Admission.finish(result, context, true)),
                        new ContextExecutor());
            } else if (Admission.finish(result, context, true) instanceof RateLimitExceededException refused) {
                throw refused;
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
