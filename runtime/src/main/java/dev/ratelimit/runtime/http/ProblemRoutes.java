package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.store.Causes;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.concurrent.CancellationException;

/** Answers refusals that reach the router, as from a reactive route, which would otherwise be logged as errors. */
@Singleton
public class ProblemRoutes {

    void register(@Observes Router router) {
        router.route().last().failureHandler(ProblemRoutes::answer);
    }

    private static void answer(RoutingContext routing) {
        Throwable failure = routing.failure() == null ? null : Causes.unwrap(routing.failure());
        Problem problem = Problem.ofCause(failure);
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
}
