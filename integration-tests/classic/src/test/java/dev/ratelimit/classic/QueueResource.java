package dev.ratelimit.classic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimited;
import io.quarkus.runtime.BlockingOperationControl;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/** Each endpoint answers with the name that it finds in the request scope. */
@Path("/queue")
@RateLimited("queue")
public class QueueResource {

    static final Set<String> RAN = ConcurrentHashMap.newKeySet();

    @Inject
    Visitor visitor;

    @GET
    @Path("plain")
    public String plain() {
        return run();
    }

    @GET
    @Path("uni")
    public Uni<String> uni() {
        return Uni.createFrom().item(this::run);
    }

    @GET
    @Path("stage")
    public CompletionStage<String> stage() {
        return completedFuture(run());
    }

    @GET
    @Path("suspended")
    public void suspended(@Suspended AsyncResponse response) {
        response.resume(run());
    }

    @GET
    @Path("events")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    public void events(@Context Sse sse, @Context SseEventSink sink) {
        sink.send(sse.newEvent(run())).thenRun(sink::close);
    }

    @POST
    @Path("echo")
    public String echo(String body) {
        return run() + " " + body;
    }

    private String run() {
        RAN.add(visitor.name());
        return BlockingOperationControl.isBlockingAllowed() ? visitor.name() : "on an event loop";
    }
}
