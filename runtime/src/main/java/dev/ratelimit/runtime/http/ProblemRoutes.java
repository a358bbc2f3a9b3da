package dev.ratelimit.runtime.http;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.InvalidCallException;
import dev.ratelimit.runtime.entry.Causes;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CancellationException;

/** Answers refusals that reach the router, as from a reactive route, which would otherwise be logged as errors. */
@Singleton
public class ProblemRoutes {

    void register(@Observes Router router) {
        router.route().last().failureHandler(routing -> {
            Throwable failure = routing.failure() == null ? null : Causes.unwrap(routing.failure());
            if (failure instanceof CancellationException
                    && (RequestEnd.isClosed(routing) || routing.response().ended())) {
                // The call was given up, and there is nobody to tell.
                return;
            }
            if (routing.response().headWritten()) {
                routing.next();
            } else if (failure instanceof RateLimitExceededException refused) {
                Problem.of(refused.refusal()).send(routing);
            } else if (failure instanceof InvalidCallException invalid) {
                Problem.of(invalid).send(routing);
            } else {
                routing.next();
            }
        });
    }
}
