package dev.ratelimit.it;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Endpoints behind queues. */
@Path("/queue")
@NonBlocking
public class QueueResource {

    private final Map<String, Long> startedAtMillis = new ConcurrentHashMap<>();

    @GET
    @Path("short")
    @RateLimited("short-queue")
    public String shortQueue() {
        return "ok";
    }

    @GET
    @Path("long/{call}")
    @RateLimited("long-queue")
    public String longQueue(@PathParam("call") String call) {
        startedAtMillis.put(call, System.currentTimeMillis());
        return "ok";
    }

    /** A line for each call that has run behind the long queue on this node: its name, and when. */
    @GET
    @Path("starts")
    public String starts() {
        return startedAtMillis.entrySet().stream()
                .map(start -> start.getKey() + " " + start.getValue() + "\n")
                .collect(Collectors.joining());
    }
}
