package dev.ratelimit.runtime.http;

import dev.ratelimit.RateLimitExceededException;
import dev.ratelimit.runtime.caller.InvalidCallException;
import dev.ratelimit.runtime.entry.Causes;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Answers refusals that reach the router, as from a reactive route, which would otherwise be logged as errors. */
@Singleton
public class ProblemRoutes {

    void register(@Observes Router router) {
        router.route().last().failureHandler(ProblemRoutes::answer);
    }

    private static void answer(RoutingContext routing) {
        Throwable failure = routing.failure() == null ? null : Causes.unwrap(routing.failure());
        Problem problem = problemOf(failure);
        // The client may have left, or asking for the user may have made lazy authentication answer the request.
        boolean nobodyToTell =
                RequestEnd.isClosed(routing) || routing.response().ended();
        if (nobodyToTell && (problem != null || failure instanceof CancellationException)) {
            return;
        }
        if (problem == null) {
            routing.next();
        } else if (routing.response().headWritten()) {
            routing.response().reset();
        } else {
            problem.send(routing);
        }
    }

    private static @Nullable Problem problemOf(@Nullable Throwable failure) {
        if (failure instanceof RateLimitExceededException refused) {
            return Problem.of(refused.refusal());
        }
        return failure instanceof InvalidCallException invalid ? Problem.of(invalid) : null;
    }
}
