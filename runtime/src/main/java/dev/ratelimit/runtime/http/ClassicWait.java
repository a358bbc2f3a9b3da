package dev.ratelimit.runtime.http;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.gate.Verdict;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.gate.Waits;
import io.quarkus.arc.Arc;
import io.quarkus.arc.InjectableContext;
import io.quarkus.arc.ManagedContext;
import io.quarkus.runtime.ExecutorRecorder;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.resteasy.core.interception.jaxrs.SuspendableContainerRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * A RESTEasy Classic request that has given up its worker until its verdict comes. Make it on that worker.
 *
 * <p>The verdict may come while the first worker is still leaving, and that worker's last act is to take the request
 * scope off the request's Vert.x context. So the request goes on through Quarkus's executor, which gives a task a copy
 * of any context that still has a scope on it.
 */
final class ClassicWait {

    private final SuspendableContainerRequestContext request;
    private final Visit visit;
    private final @Nullable Context context = Vertx.currentContext();
    private final ManagedContext requestScope = Arc.container().requestContext();
    private final InjectableContext.ContextState state = requestScope.getState();

    ClassicWait(SuspendableContainerRequestContext request, Visit visit) {
        this.request = request;
        this.visit = visit;
    }

    void until(CompletableFuture<Verdict> verdict) {
        request.suspend();
        visit.cancelOnDisconnect(verdict);
        verdict.whenCompleteAsync((done, failure) -> resumeInScope(verdict), this::onWorker);
    }

    private void onWorker(Runnable task) {
        if (context == null) {
            ExecutorRecorder.getCurrent().execute(task);
        } else {
            context.runOnContext(ignored -> ExecutorRecorder.getCurrent().execute(task));
        }
    }

    private void resumeInScope(CompletableFuture<Verdict> verdict) {
        requestScope.activate(state);
        try {
            Waits.passOrThrow(verdict.join(), visit, true);
            request.resume();
        } catch (RateLimitExceededException refused) {
            request.resume(refused);
        } catch (CancellationException clientLeft) {
            // Nobody reads this answer, but sending one is what ends the request scope.
            request.abortWith(
                    Response.status(Response.Status.SERVICE_UNAVAILABLE).build());
        } catch (CompletionException failed) {
            request.resume(failed.getCause());
        } finally {
            requestScope.deactivate();
        }
    }
}
