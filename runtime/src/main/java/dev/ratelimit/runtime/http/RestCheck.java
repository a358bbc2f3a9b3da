package dev.ratelimit.runtime.http;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.engine.Engine;
import dev.ratelimit.runtime.gate.Demand;
import dev.ratelimit.runtime.gate.Denial;
import dev.ratelimit.runtime.gate.Gate;
import dev.ratelimit.runtime.gate.InvalidCostException;
import dev.ratelimit.runtime.gate.Site;
import dev.ratelimit.runtime.gate.Verdict;
import io.quarkus.arc.Arc;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
 * resumes, on the request's own context and kind of thread, and finds the verdict there.
 */
final class RestCheck implements ServerRestHandler {

    private static final Object[] NO_ARGUMENTS = {};

    /** What to check, which is known only once the run-time configuration is. */
    private record Plan(List<Site.Use> uses, boolean needsScope, Gate gate, HttpVisits visits) {}

    private final String siteId;
    private final boolean early;
    private final boolean filtersSetUser;
    private volatile @Nullable Plan plan;
    private volatile @Nullable Boolean answersItself;

    /** @param early whether this is the check right after matching, not the one before the method is invoked */
    RestCheck(String siteId, boolean early, boolean filtersSetUser) {
        this.siteId = siteId;
        this.early = early;
        this.filtersSetUser = filtersSetUser;
    }

    @Override
    public void handle(ResteasyReactiveRequestContext request) {
        Plan checks = plan();
        if (checks.uses().isEmpty()) {
            return;
        }
        Exchange exchange = checks.visits().of(request.unwrap(RoutingContext.class));
        CompletableFuture<Verdict> verdict = exchange.awaited;
        boolean resumed = verdict != null;
        if (verdict != null) {
            exchange.awaited = null;
        } else {
            if (checks.needsScope()) {
                request.requireCDIRequestScope();
            }
            verdict = checks.gate().enter(exchange.unpaid(demands(checks, request, exchange)), exchange);
        }
        if (!verdict.isDone()) {
            suspend(request, exchange, verdict);
        } else if (verdict.isCancelled()
                || (resumed && exchange.request().response().closed())) {
            abandon(request, exchange, verdict);
        } else if (verdict.join() instanceof Denial denial) {
            refuse(request, exchange, denial);
        } else {
            exchange.note(verdict.join(), true);
        }
    }

    /** A flood is when the limiter must be cheapest, so the mappers are skipped if the application has no say there. */
    private void refuse(ResteasyReactiveRequestContext request, Exchange exchange, Denial denial) {
        exchange.note(denial, true);
        if (answersItself == null) {
            answersItself = early && hasOnlyOurMapper(request);
        }
        if (answersItself) {
            Problem.of(denial).send(exchange.request());
            request.setPosition(request.getHandlers().length);
        } else {
            exchange.lacksRetryAfter = QuarkusRestLayer.lacksRetryAfter(request);
            throw new RateLimitExceededException(denial);
        }
    }

    private static boolean hasOnlyOurMapper(ResteasyReactiveRequestContext request) {
        request.requireCDIRequestScope();
        var mapper = request.getDeployment()
                .getExceptionMapper()
                .getExceptionMapper(RateLimitExceededException.class, request, null);
        return mapper != null
                && mapper.getValue() instanceof ProblemMappers.Refused
                && Stream.of(request.getAbortHandlerChain()).noneMatch(ResourceResponseFilterHandler.class::isInstance);
    }

    private List<Demand> demands(Plan checks, ResteasyReactiveRequestContext request, Exchange exchange) {
        try {
            return Site.demands(checks.uses(), early ? NO_ARGUMENTS : request.getParameters());
        } catch (InvalidCostException invalid) {
            exchange.release();
            throw invalid;
        }
    }

    private static void suspend(
            ResteasyReactiveRequestContext request, Exchange exchange, CompletableFuture<Verdict> verdict) {
        exchange.awaited = verdict;
        exchange.cancelOnDisconnect(verdict);
        request.setPosition(request.getPosition() - 1);
        request.suspend();
        verdict.whenComplete((done, failure) -> request.resume());
    }

    /** The client has gone, so the method must not run. The rest of the chain is skipped. */
    private static void abandon(
            ResteasyReactiveRequestContext request, Exchange exchange, CompletableFuture<Verdict> verdict) {
        verdict.thenAccept(done -> exchange.note(done, true));
        exchange.release();
        request.setPosition(request.getHandlers().length);
    }

    private Plan plan() {
        Plan known = plan;
        if (known == null) {
            Engine engine = Arc.container().instance(Engine.class).get();
            List<Site.Use> uses = requireNonNull(engine.guards().site(siteId)).uses().stream()
                    .filter(use -> early != (use.needsArguments() || (filtersSetUser && use.needsUser())))
                    .toList();
            boolean needsScope = !early
                    || uses.stream().anyMatch(use -> use.guard().identifier().asksBeans());
            known = new Plan(
                    uses,
                    needsScope,
                    engine.gate(),
                    Arc.container().instance(HttpVisits.class).get());
            plan = known;
        }
        return known;
    }
}
