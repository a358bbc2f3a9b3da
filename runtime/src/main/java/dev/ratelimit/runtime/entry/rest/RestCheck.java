package dev.ratelimit.runtime.entry.rest;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.entry.CallScope;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.PolicyAnnotation;
import dev.ratelimit.runtime.http.HttpCall;
import dev.ratelimit.runtime.http.HttpCalls;
import dev.ratelimit.runtime.http.HttpLayout;
import dev.ratelimit.runtime.http.Problem;
import dev.ratelimit.runtime.http.ProblemMappers;
import dev.ratelimit.runtime.limiter.LimitRequest;
import io.quarkus.arc.ClientProxy;
import io.quarkus.arc.Subclass;
import io.quarkus.arc.impl.LazyValue;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.handlers.ResourceResponseFilterHandler;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/**
 * Checks a Quarkus REST endpoint ahead of the interceptor, which then finds the request paid. Here it can refuse before
 * a worker is taken or a stream's status is sent, and wait without a thread.
 *
 * <p>To wait, it suspends the request and steps the handler chain back by one. So it runs again when the request
 * resumes, on the request's own context and kind of thread, and finds the result there. All requests share one instance.
 * Threads may race to fill in {@link #answersItself}, with equal values.
 */
final class RestCheck implements ServerRestHandler {

    /** What exists only once the application has started. */
    private record Endpoint(LimitedMethod method, boolean needsScope, HttpCalls calls) {}

    private final boolean early;
    private final Predicate<PolicyAnnotation> checkedHere;
    private final LazyValue<Endpoint> endpoint;
    private volatile @Nullable Boolean answersItself;

    /** @param early whether this is the check right after matching, not the one before the method is invoked */
    RestCheck(String methodId, boolean early, boolean filtersSetUser) {
        this.endpoint = new LazyValue<>(() -> findEndpoint(methodId, early));
        this.early = early;
        this.checkedHere =
                annotation -> early != (annotation.needsArguments() || (filtersSetUser && annotation.needsUser()));
    }

    @Override
    public void handle(ResteasyReactiveRequestContext request) {
        Endpoint with = endpoint.get();
        RoutingContext routing = request.unwrap(RoutingContext.class);
        HttpCall call = HttpCall.of(routing, with.calls(), () -> QuarkusRestLayer.finishHead(request));
        CompletableFuture<@Nullable RuntimeException> answer = call.awaited;
        if (answer != null) {
            call.awaited = null;
        } else {
            answer = start(with, request, call);
        }
        if (!answer.isDone()) {
            call.awaited = answer;
            RestOutcomes.keepHandlers(request);
            request.setPosition(request.getPosition() - 1);
            request.suspend();
            answer.whenComplete((done, failure) -> request.resume());
        } else if (answer.join() == null) {
            admitted(with, request, call.scope());
        } else {
            refuse(request, routing, requireNonNull(answer.join()));
        }
    }

    private CompletableFuture<@Nullable RuntimeException> start(
            Endpoint with, ResteasyReactiveRequestContext request, HttpCall call) {
        CallScope scope = call.scope();
        if (early) {
            scope.expect(with.method());
        }
        List<LimitRequest> requests = List.of();
        if (with.method().hasAnnotation(checkedHere)
                && !HttpLayout.isPreflight(call.request().request())) {
            if (with.needsScope()) {
                request.requireCDIRequestScope();
                with.calls().readAsRest(call);
            }
            requests = with.method().requests(scope, request.getParameters(), checkedHere);
        }
        return with.calls().engine().admission().start(scope, requests);
    }

    private void admitted(Endpoint with, ResteasyReactiveRequestContext request, CallScope scope) {
        if (scope.awaitsOutcome()) {
            RestOutcomes.follow(request);
        }
        Object resource = request.getEndpointInstance();
        if (!early && !(resource instanceof ClientProxy) && !(resource instanceof Subclass)) {
            // A sub-resource that is no bean has no interceptor to say so.
            scope.enter(with.method());
            scope.bodyStarts();
            scope.leave();
        }
    }

    /** A flood is when the limiter must be cheapest, so the mappers are skipped if the application has no say there. */
    private void refuse(ResteasyReactiveRequestContext request, RoutingContext routing, RuntimeException failure) {
        if (failure instanceof RateLimitExceededException refused && answersItself(request)) {
            Problem.of(refused.refusal()).send(routing);
        } else if (!(failure instanceof CancellationException)) {
            throw failure;
        }
        request.setPosition(request.getHandlers().length);
    }

    private boolean answersItself(ResteasyReactiveRequestContext request) {
        if (answersItself == null) {
            answersItself = early && hasOnlyOurMapper(request);
        }
        return answersItself;
    }

    private static boolean hasOnlyOurMapper(ResteasyReactiveRequestContext request) {
        request.requireCDIRequestScope();
        var mapper = request.getDeployment()
                .getExceptionMapper()
                .getExceptionMapper(RateLimitExceededException.class, request, null);
        return mapper != null
                && mapper.getValue() instanceof ProblemMappers.RefusalMapper
                && Stream.of(request.getAbortHandlerChain()).noneMatch(ResourceResponseFilterHandler.class::isInstance);
    }

    private static Endpoint findEndpoint(String methodId, boolean early) {
        HttpCalls calls = HttpCalls.instance();
        LimitedMethod method = calls.engine().methods().get(methodId);
        boolean needsScope = !early
                || method.hasAnnotation(annotation -> CallerResolver.asksBeans(annotation.policy())
                        || annotation.policy().readsParameters());
        return new Endpoint(method, needsScope, calls);
    }
}
