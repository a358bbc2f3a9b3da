package dev.ratelimit.faults;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** An endpoint for each policy. */
@Path("/")
@NonBlocking
public class LimitedResource {

    @GET
    @Path("busy")
    @RateLimited("busy")
    public String busy() {
        return "ok";
    }

    @GET
    @Path("drained")
    @RateLimited("drained")
    public String drained() {
        return "ok";
    }

    @GET
    @Path("queued")
    @RateLimited("queued")
    public String queued() {
        return "ok";
    }

    @GET
    @Path("counted")
    @RateLimited("counted")
    public String counted() {
        return "ok";
    }
}
