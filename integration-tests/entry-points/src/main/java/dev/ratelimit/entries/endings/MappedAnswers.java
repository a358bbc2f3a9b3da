package dev.ratelimit.entries.endings;

import io.quarkus.websockets.next.OnError;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** How HTTP and WebSockets answer {@link Work.Mapped}. */
@Singleton
public class MappedAnswers {

    @ServerExceptionMapper
    public Response ofRest(Work.Mapped mapped) {
        return Response.status(404).build();
    }

    /** A {@code @Route} for failures would need the request scope, which is gone once the client has left. */
    void ofRoutes(@Observes Router router) {
        router.route("/endings/routes/*").failureHandler(routing -> {
            if (routing.failure() instanceof Work.Mapped) {
                routing.response().setStatusCode(404).end();
            } else {
                routing.next();
            }
        });
    }

    @OnError
    public String ofSocket(Work.Mapped mapped) {
        return "Not found";
    }
}
