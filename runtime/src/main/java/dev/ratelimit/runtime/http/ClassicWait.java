package dev.ratelimit.runtime.http;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.gate.Resumer;
import dev.ratelimit.runtime.gate.Verdict;
import dev.ratelimit.runtime.gate.Visit;
import dev.ratelimit.runtime.gate.Waits;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.resteasy.core.interception.jaxrs.SuspendableContainerRequestContext;

/** A RESTEasy Classic request that has given up its worker until its verdict comes. Make it on that worker. */
final class ClassicWait {

    private final SuspendableContainerRequestContext request;
    private final Visit visit;

    ClassicWait(SuspendableContainerRequestContext request, Visit visit) {
        this.request = request;
        this.visit = visit;
    }

    void until(CompletableFuture<Verdict> verdict) {
        request.suspend();
        visit.cancelOnDisconnect(verdict);
        verdict.whenCompleteAsync((done, failure) -> resume(verdict), new Resumer());
    }

    private void resume(CompletableFuture<Verdict> verdict) {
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
        }
    }
}
