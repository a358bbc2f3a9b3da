package dev.ratelimit.classic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.util.concurrent.CompletionStage;

@Path("/argument")
public class ArgumentResource {

    @GET
    @Path("plain")
    @RateLimited(value = "named", keyFrom = "name")
    public String plain(@QueryParam("name") String name) {
        return "ok";
    }

    @GET
    @Path("uni")
    @RateLimited(value = "named", keyFrom = "name")
    public Uni<String> uni(@QueryParam("name") String name) {
        return Uni.createFrom().item("ok");
    }

    @GET
    @Path("stage")
    @RateLimited(value = "named", keyFrom = "name")
    public CompletionStage<String> stage(@QueryParam("name") String name) {
        return completedFuture("ok");
    }

    @GET
    @Path("events")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @RateLimited(value = "named", keyFrom = "name")
    public void events(@QueryParam("name") String name, @Context Sse sse, @Context SseEventSink sink) {
        sink.send(sse.newEvent("ok")).thenRun(sink::close);
    }

    @GET
    @Path("cost")
    @RateLimited("two")
    @RateLimited(value = "weighed", costFrom = "size")
    public String cost(@QueryParam("size") int size) {
        return "ok";
    }
}
