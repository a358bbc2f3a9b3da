package dev.ratelimit.classic;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.util.concurrent.CompletionStage;

@Path("/method")
public class MethodResource {

    @GET
    @Path("plain")
    @RateLimited("two")
    public String plain() {
        return "ok";
    }

    @GET
    @Path("uni")
    @RateLimited("two")
    public Uni<String> uni() {
        return Uni.createFrom().item("ok");
    }

    @GET
    @Path("stage")
    @RateLimited("two")
    public CompletionStage<String> stage() {
        return completedFuture("ok");
    }

    @GET
    @Path("events")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @RateLimited("two")
    public void events(@Context Sse sse, @Context SseEventSink sink) {
        sink.send(sse.newEvent("ok")).thenRun(sink::close);
    }

    @GET
    @Path("by-path")
    public String byPath() {
        return "ok";
    }

    @GET
    @Path("free")
    public String free() {
        return "ok";
    }
}
