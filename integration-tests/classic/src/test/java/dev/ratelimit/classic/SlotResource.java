package dev.ratelimit.classic;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;

/** Each endpoint runs until the test completes the future that it has left in {@link #RUNNING}. */
@Path("/slot")
@RateLimited("slot")
public class SlotResource {
    static final BlockingQueue<CompletableFuture<String>> RUNNING = new LinkedBlockingQueue<>();

    @GET
    @Path("plain")
    public String plain() {
        return start().join();
    }

    @GET
    @Path("stage")
    public CompletionStage<String> stage() {
        return start();
    }

    @GET
    @Path("suspended")
    public void suspended(@Suspended AsyncResponse response) {
        start().handle((value, failure) -> failure == null ? response.resume(value) : response.resume(failure));
    }

    @GET
    @Path("events")
    @Produces(MediaType.SERVER_SENT_EVENTS)
    public void events(@Context Sse sse, @Context SseEventSink sink) {
        sink.send(sse.newEvent("first")).thenCompose(sent -> start()).whenComplete((value, failure) -> sink.close());
    }

    private static CompletableFuture<String> start() {
        CompletableFuture<String> end = new CompletableFuture<>();
        RUNNING.add(end);
        return end;
    }
}
