package dev.ratelimit.runtime.entry.rest;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.caller.CallerResolver;
import dev.ratelimit.runtime.caller.InvalidCallException;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.entry.Admission;
import dev.ratelimit.runtime.entry.LimitedMethod;
import dev.ratelimit.runtime.entry.PolicyAnnotation;
import dev.ratelimit.runtime.http.HttpCallContext;
import dev.ratelimit.runtime.http.HttpCallContexts;
import dev.ratelimit.runtime.http.Problem;
import dev.ratelimit.runtime.http.ProblemMappers;
import dev.ratelimit.runtime.limiter.LimitRequest;
import dev.ratelimit.runtime.limiter.LimitResult;
import io.quarkus.arc.Arc;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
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
 * Threads may race to fill in its two fields, with equal values.
 */
final class RestCheck implements ServerRestHandler {
    private static final Object[] NO_ARGUMENTS = {};

    /** What exists only once the application has started. */
    private record Endpoint(LimitedMethod method, boolean needsScope, Admission admission, HttpCallContexts contexts) {}

    private final String methodId;
    private final boolean early;
    private final Predicate<PolicyAnnotation> checkedHere;
    private volatile @Nullable Endpoint endpoint;
    private volatile @Nullable Boolean answersItself;

    /** @param early whether this is the check right after matching, not the one before the method is invoked */
    RestCheck(String methodId, boolean early, boolean filtersSetUser) {
        this.methodId = methodId;
        this.early = early;
        this.checkedHere =
                annotation -> early != (annotation.needsArguments() || (filtersSetUser && annotation.needsUser()));
    }

    @Override
    public void handle(ResteasyReactiveRequestContext request) {
        Endpoint with = endpoint();
        if (!with.method().hasAnnotation(checkedHere)) {
            return;
        }
        HttpCallContext context = with.contexts().of(request.unwrap(RoutingContext.class));
        CompletableFuture<LimitResult> result = context.awaited;
        boolean resumed = result != null;
        if (result != null) {
            context.awaited = null;
        } else {
            if (with.needsScope()) {
                request.requireCDIRequestScope();
                with.contexts().readAsRest(context);
            }
            result = with.admission().start(requests(with.method(), request, context), context, true);
        }
        if (!result.isDone()) {
            context.awaited = result;
            request.setPosition(request.getPosition() - 1);
            request.suspend();
            result.whenComplete((done, failure) -> request.resume());
        } else if (result.isCancelled()
                || (resumed && context.request().response().closed())) {
            // The client has gone, so the method must not run.
            result.thenAccept(done -> context.note(done, true));
            context.abandon();
            skipRestOfChain(request);
        } else if (result.isCompletedExceptionally()
                && Admission.finish(result, context, true) instanceof InvalidCallException invalid) {
            throw invalid;
        } else {
            context.note(result.join(), true);
            if (result.join() instanceof LimitResult.Refused refused) {
                refuse(request, context, refused);
            }
        }
    }

    /** A flood is when the limiter must be cheapest, so the mappers are skipped if the application has no say there. */
    private void refuse(ResteasyReactiveRequestContext request, HttpCallContext context, Refusal refusal) {
        if (answersItself == null) {
            answersItself = early && hasOnlyOurMapper(request);
        }
        if (answersItself) {
            Problem.of(refusal).send(context.request());
            skipRestOfChain(request);
        } else {
            context.lacksRetryAfter = QuarkusRestLayer.lacksRetryAfter(request);
            throw new RateLimitExceededException(refusal);
        }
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

    private List<LimitRequest> requests(
            LimitedMethod method, ResteasyReactiveRequestContext request, HttpCallContext context) {
        try {
            return method.requests(early ? NO_ARGUMENTS : request.getParameters(), checkedHere);
        } catch (InvalidCallException invalid) {
            context.abandon();
            throw invalid;
        }
    }

    private static void skipRestOfChain(ResteasyReactiveRequestContext request) {
        request.setPosition(request.getHandlers().length);
    }

    private Endpoint endpoint() {
        Endpoint known = endpoint;
        if (known == null) {
            Engine engine = Arc.container().instance(Engine.class).get();
            LimitedMethod method = engine.methods().get(methodId);
            boolean needsScope = !early
                    || method.hasAnnotation(annotation -> CallerResolver.asksBeans(annotation.policy())
                            || annotation.policy().readsParameters());
            known = new Endpoint(
                    method,
                    needsScope,
                    engine.admission(),
                    Arc.container().instance(HttpCallContexts.class).get());
            endpoint = known;
        }
        return known;
    }
}
